- name: Install the framework and the packages
  packages:

- name: Set the variables on activation
  variables:

- name: Install the projects
  projects:

- name: Remove the packages that have left the playbook
  leftover_packages:

- name: Lead users to the environment
  entry_points:
