# What the planner chooses or refuses on a host. `host` has the arguments of hosts.facts_of, and `stacks` one stack a play.
# `versions` has some of the versions of each plan. `refused` has the kind of error, and a part of its message.
hosts:
  - &ampere {os: linux, gpus: [NVIDIA GeForce RTX 3090], driver: 535.104.05}
  - &old_driver {os: linux, gpus: [NVIDIA GeForce RTX 3090], driver: 470.256.02}
  - &no_gpu {os: linux}
  - &windows {os: windows, gpus: [NVIDIA GeForce RTX 3090], driver: "560.94"}
cases:
  a GPU is required unless the stack says otherwise:
    host: *no_gpu
    stacks: [tensorflow: "2.15"]
    refused: [HostError, "declare 'gpu: optional'"]
  a host with no GPU gets no CUDA:
    host: *no_gpu
    stacks: [{tensorflow: "2.15", gpu: optional}]
    versions: [{tensorflow: "2.15", cuda: null, cudnn: null, driver: null}]
  an open CUDA version is one that has an installer:
    host: *no_gpu
    stacks: [{cuda: {source: system}, gpu: optional}]
    versions: [{cuda: "13.4"}]
  an optional GPU is used where there is one:
    host: *ampere
    stacks: [{tensorflow: "2.15", gpu: optional}]
    versions: [{cuda: "12.2", cudnn: "8.9", driver: 535.104.05}]
  an undeclared driver is never upgraded for a framework:
    host: *old_driver
    stacks: [tensorflow: "2.15"]
    refused: [ImpossibleOnHost, "470.256.02"]
  an open framework version gives way to the host's driver:
    host: *old_driver
    stacks: [tensorflow: "2"]
    versions: [{tensorflow: "2.11", cuda: "11.2", driver: 470.256.02}]
  a declared range lets the driver move:
    host: *old_driver
    stacks: [{tensorflow: "2.15", driver: ">=470"}]
    versions: [{cuda: "12.2", driver: ">=535.54.03"}]
  a GPU that is too old for the toolkit is refused:
    host: {os: linux, gpus: [Tesla K80], driver: 470.256.02}
    stacks: [cuda: "12.2"]
    refused: [ImpossibleOnHost, Tesla K80]
  a hidden GPU does not hold the framework back:
    host: {os: linux, gpus: [GeForce GTX 1080 Ti, NVIDIA GeForce RTX 3090], driver: 580.82.07}
    stacks: [{pytorch: {version: 2.9.1+cu130, visible_devices: 1}}]
    versions: [{cuda: "13.0"}]
  the same GPU is refused when it is visible:
    host: {os: linux, gpus: [GeForce GTX 1080 Ti, NVIDIA GeForce RTX 3090], driver: 580.82.07}
    stacks: [pytorch: 2.9.1+cu130]
    refused: [ImpossibleOnHost, GTX 1080 Ti]
  a visible device must exist:
    host: *ampere
    stacks: [tensorflow: {version: "2.15", visible_devices: 3}]
    refused: [HostError, "3"]
  open modules are refused on Pascal:
    host: {os: linux, gpus: [GeForce GTX 1080 Ti]}
    stacks: [driver: {version: "550", modules: open}]
    refused: [ImpossibleOnHost, cannot use the open modules]
  proprietary modules are refused on Blackwell:
    host: {os: linux, gpus: [NVIDIA GeForce RTX 5090]}
    stacks: [driver: {version: "570", modules: proprietary}]
    refused: [ImpossibleOnHost, cannot use the proprietary modules]
  an installed toolkit is kept where the version is open:
    host: {<<: *ampere, toolkits: {/usr/local/cuda-11.8: 11.8.0, /usr/local/cuda-12.1: 12.1.1}}
    stacks: [cuda: {version: "12", source: system}]
    versions: [{cuda: "12.1"}]
  a GPU stack of TensorFlow 2.11 is the Windows host's refusal:
    host: *windows
    stacks: [tensorflow: "2.11"]
    refused: [ImpossibleOnHost, "[windows-gpu]"]
  the newest TensorFlow for a Windows GPU is chosen:
    host: *windows
    stacks: [tensorflow: "2"]
    versions: [{tensorflow: "2.10", cuda: "11.2", cudnn: "8.1"}]
  versions that no host could have are the playbook's fault:
    host: *ampere
    stacks: [{tensorflow: "2.15", python: "3.7"}]
    refused: [InputError, These work]
  plays cannot want two versions of one python.org series:
    host: *windows
    stacks:
      - {env: a, python: {version: 3.7.7, source: python.org}}
      - {env: b, python: {version: 3.7.9, source: python.org}}
    refused: [InputError, one of each series]
  variables need an environment:
    host: *ampere
    stacks: [{driver: "535", variables: {NOTE: one}}]
    refused: [InputError, this stack has none]
  python.org's Python has no conda packages:
    host: *windows
    stacks: [{python: {version: "3.8", source: python.org}, conda: {packages: [ffmpeg]}}]
    refused: [InputError, has no conda to install these]
  a conda package cannot stand in for a stack key:
    host: *ampere
    stacks: [{python: "3.11", conda: {packages: [cudnn]}}]
    refused: [InputError, "Declare it as 'cudnn: VERSION'"]
  a conda package's channel must be one of the stack's:
    host: *ampere
    stacks: [{python: "3.11", conda: {packages: ["bioconda::samtools"]}}]
    refused: [InputError, does not have the channel bioconda]
  only a project from git has a version:
    host: *ampere
    stacks: [{python: "3.11", projects: [{path: /srv/own, version: v1}]}]
    refused: [InputError, only a project from git has a version]
  a listed jaxlib cannot contradict the stack's JAX:
    host: *ampere
    stacks: [{jax: "0.6", packages: [jaxlib==0.4.30]}]
    refused: [InputError, "jaxlib==0.4.30 would replace jax 0.6"]
  a listed jaxlib narrows it:
    host: *ampere
    stacks: [{jax: any, packages: [jaxlib==0.6.2]}]
    versions: [jax: 0.6.2]
  a listed GPU plugin is refused:
    host: *ampere
    stacks: [{jax: any, packages: [jax-cuda13-plugin]}]
    refused: [InputError, "installs JAX's GPU plugin itself"]
  a cuDNN from before the tables' first of its major version is still checked:
    host: *ampere
    stacks: [{cuda: "13.0", cudnn: "9.1", driver: "580"}]
    refused: [InputError, "it is built for CUDA 11.8 or"]
  a Jetson is refused by its name:
    host: *ampere
    stacks: [{pytorch: any, gpu: {model: Jetson AGX Orin}}]
    refused: [InputError, not supported on a Jetson]
