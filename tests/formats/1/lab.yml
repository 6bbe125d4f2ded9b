- hosts: lab
  stack:
    env: work
    python: "3.11"
    gpu: {model: A100}
    packages: ["Requests[socks]>=2.20,<3", "colorama; sys_platform == 'win32'"]
