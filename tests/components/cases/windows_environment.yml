defaults: {host: windows_toolkit, stack: {env: work}}
cases:
  an environment follows from conda, and what is inside it from the environment:
    stack: {tensorflow: "2.3", cuda: 10.1.105, cudnn: 7.6.5, python: {on_path: true}, devtools: {git: true}}
    findings:
      vcredist:machine program: [differs, framework, repair]
      long_paths:machine LongPathsEnabled: [differs, python, repair]
      conda:C:\ProgramData\provision\conda version: [broken, python, repair]
      search_path:conda C:\ProgramData\provision\conda\condabin: [differs, python, repair]
      conda_env:work python: [broken, python, repair, conda:C:\ProgramData\provision\conda version]
      search_path:python C:\ProgramData\provision\conda\envs\work: [differs, python, repair]
      search_path:python C:\ProgramData\provision\conda\envs\work\Library\bin: [differs, python, repair]
      search_path:python C:\ProgramData\provision\conda\envs\work\Scripts: [differs, python, repair]
      startup:work files: [differs, python, repair, conda_env:work python]
      git_program:machine program: [differs, other, repair]
      activation:work/libraries CUDA_PATH: [broken, cuda, repair, conda_env:work python]
      activation:work/libraries PATH: [broken, cuda, repair, conda_env:work python]
      packages:work tensorflow: [broken, framework, repair, conda_env:work python]
      packages:work keras: [broken, framework, repair, conda_env:work python]
      activation:work/environment PYTHONNOUSERSITE: [differs, framework, repair, conda_env:work python]
  a framework on python.org's Python needs the machine's runtime:
    stack: {tensorflow: "2.3", keras: none, python: {version: "3.8", source: python.org}}
    roles: [conda, tensorflow]
    findings:
      vcredist:machine program: [broken, framework, repair]
      long_paths:machine LongPathsEnabled: [differs, python, repair]
      python_org:3.8 version: [differs, python, repair]
      virtual_env:work python: [broken, python, repair]
      packages:work tensorflow: [broken, framework, repair, virtual_env:work python]
      activation:work/environment PYTHONNOUSERSITE: [differs, framework, repair, virtual_env:work python]
  a virtual environment does not follow from another play's missing conda:
    stack: {python: {version: "3.8", source: python.org}, activation: false}
    more_plays: [stack: {env: other, python: "3.8", activation: false}]
    findings:
      vcredist:machine program: [differs, framework, repair]
      long_paths:machine LongPathsEnabled: [differs, python, repair]
      python_org:3.8 version: [differs, python, repair]
      virtual_env:work python: [broken, python, repair]
      conda:C:\ProgramData\provision\conda version: [broken, python, repair]
      search_path:conda C:\ProgramData\provision\conda\condabin: [differs, python, repair]
      conda_env:other python: [broken, python, repair, conda:C:\ProgramData\provision\conda version]
