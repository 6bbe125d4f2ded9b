- name: Read the projects' requirements
  project_files:

- name: Check the declared GPUs
  gpu:

- name: Install or check the driver
  driver:

- name: Check that no stored variable hides the GPUs
  gpu_selection:
