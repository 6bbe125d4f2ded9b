- name: Read the projects' requirements
  project_files:

- name: Install or adopt conda
  conda:

- name: Give login shells the conda command
  conda_shell_hook:

- name: Put the conda command on PATH
  conda_path:

- name: Create the environment
  conda_env:

- name: Install or adopt python.org's Python
  python_org:

- name: Create the virtual environment
  virtual_env:

- name: Check that no file has been changed
  changed_files:

- name: Let its Python run without activation
  startup:

- name: Make its Python the first on PATH
  python_path:

- name: Retire the environment
  retired_env:

- name: Remove what leads to a retired environment
  entry_points:
