# The resolver chooses a PyTorch for each host's GPUs and driver, on Linux and on Windows. A driver that is there stays.
- hosts: lab
  become: true
  stack:
    env: acceptance
    pytorch: any
