defaults:
  host: linux_environment
  stack: {gpu: optional, env: work, python: "3.7", tensorflow: "1.15", keras: 2.3.1, cuda: "10.0", cudnn: "7.6"}
shared_edits:
  - &failed_verification
    '^mark\t(.*)/installed-files': '\g<0>\nmark\t\1/verification-failed'
  - &lost_cublas
    '^exists\t(.*work)$': '\g<0>\nfault\t\1/conda-meta/cudatoolkit-10.0.130-h9ed11e1_13.json\tmissing\tlib/libcublas.so.10.0'
cases:
  an intact environment has no finding:
    deep: true
    findings: {}
  an environment follows from conda, and what is inside it from the environment:
    host: linux_bare
    stack: {tensorflow: "2.4", keras: null, cuda: null, cudnn: null}
    roles: [conda, cuda, cudnn, tensorflow]
    findings:
      conda:/opt/provision version: [broken, python, repair]
      conda_shell_hook:/opt/provision script: [differs, python, repair, conda:/opt/provision version]
      conda_env:work python: [broken, python, repair, conda:/opt/provision version]
      startup:work files: [differs, python, repair, conda_env:work python]
      cuda:work version: [broken, cuda, repair, conda_env:work python]
      activation:work/libraries LD_LIBRARY_PATH: [broken, cuda, repair, conda_env:work python]
      activation:work/libraries PATH: [broken, cuda, repair, conda_env:work python]
      activation:work/libraries XLA_FLAGS: [broken, cuda, repair, conda_env:work python]
      cudnn:work version: [broken, cudnn, repair, conda_env:work python]
      packages:work tensorflow: [broken, framework, repair, conda_env:work python]
      packages:work keras: [broken, framework, repair, conda_env:work python]
      activation:work/environment PYTHONNOUSERSITE: [differs, framework, repair, conda_env:work python]
  a missing environment explains neither its project nor another environment:
    more_plays: [stack: {gpu: optional, env: other, python: "3.7", projects: [path: /srv/own]}]
    edits: {<<: *failed_verification, '^header\tName: Keras$': 'header\tName: unrelated'}
    findings:
      packages:work keras: [broken, framework, repair]
      verify:work last verification: [broken, framework, repair, packages:work keras]
      conda_env:other python: [broken, python, repair]
      startup:other files: [differs, python, repair, conda_env:other python]
      activation:other/environment PYTHONNOUSERSITE: [differs, framework, repair, conda_env:other python]
      project:other/own folder: [differs, framework, blocks]
  a failed verification is not blamed on another environment:
    more_plays: [stack: {gpu: optional, env: other, python: "3.7"}]
    edits: *failed_verification
    findings:
      verify:work last verification: [broken, framework, repair]
      conda_env:other python: [broken, python, repair]
      startup:other files: [differs, python, repair, conda_env:other python]
      activation:other/environment PYTHONNOUSERSITE: [differs, framework, repair, conda_env:other python]
  a failed verification follows from a fault of the host:
    stack: {gpu: {model: Tesla T4}}
    edits: *failed_verification
    findings:
      gpu:nvidia model: [broken, driver, blocks]
      verify:work last verification: [broken, framework, repair, gpu:nvidia model]
  a failed verification follows from a missing conda:
    edits: {<<: *failed_verification, '^record\tconda-.*\n': ''}
    findings:
      conda:/opt/provision version: [broken, python, repair]
      verify:work last verification: [broken, framework, repair, conda:/opt/provision version]
  another Python takes a rebuild:
    stack: {python: "3.6"}
    findings: {conda_env:work python: [differs, python, repair]}
    says: keeps the old one as a backup
  an interrupted apply is settled at the end of the play:
    edits: {'^mark\t(.*)/installed-files': '\g<0>\nmark\t\1/unfinished'}
    findings: {conda_env:work last apply: [differs, python, at_end]}
  a lost link is made again without an install:
    edits: {'\A\Z': 'unlinked\tlibcublas.so.10.0\n'}
    findings:
      cuda:work links: [differs, cuda, repair]
      cudnn:work links: [differs, cudnn, repair]
    repairs: {cuda:work: [link_files]}
  links follow from the lost libraries of the same package only:
    edits: {<<: *lost_cublas, '\A\Z': 'unlinked\tlibcublas.so.10.0\n'}
    findings:
      cuda:work libraries: [broken, cuda, repair]
      cuda:work links: [differs, cuda, repair, cuda:work libraries]
      cudnn:work links: [differs, cudnn, repair]
  a library on everyone's search path is left to its owner:
    edits: {'\A\Z': 'shadow\t/etc/profile.d/cuda.sh\t/usr/local/cuda/lib64\tlibcudnn.so.7\n'}
    findings: {library_path:work /usr/local/cuda/lib64: [differs, cuda, by_hand]}
  a lost conda package is judged by the part of the stack that it provides:
    stack: {conda: {packages: [ffmpeg, nvidia-ml, keras-tuner]}}
    findings:
      conda_env:work ffmpeg: [broken, python, repair]
      conda_env:work nvidia-ml: [broken, cuda, repair]
      conda_env:work keras-tuner: [broken, framework, repair]
