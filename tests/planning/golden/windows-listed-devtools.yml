- activate: '"C:\ProgramData\provision\conda\condabin\conda.bat" activate python'
  lock terms: [channels conda-forge, python 3.8]
  steps:
  - 'windows_runtime: Install the Visual C++ runtime [vcredist:machine]': {installer: vc_redist.x64.exe 44ddaa08, timeout: 3600}
  - 'windows_runtime: Allow long paths [long_paths:machine]': {}
  - 'conda: Install or adopt conda [conda:C:\ProgramData\provision\conda]': {prefix: 'C:\ProgramData\provision\conda', timeout: 3600}
  - 'conda: Put the conda command on PATH [search_path:conda]':
      entries: ['C:\ProgramData\provision\conda\condabin']
      name: conda
      position: last
  - 'conda: Create the environment [conda_env:python]': {env: python, prefix: 'C:\ProgramData\provision\conda', python: '3.8'}
  - 'conda: Check that no file has been changed [deep:python]':
      env: python
      packages:
      - {version: any}
      prefix: C:\ProgramData\provision\conda
  - 'conda: Let its Python run without activation [startup:python]':
      env: python
      prefix: C:\ProgramData\provision\conda
      prepended:
      - [PATH, 'C:\ProgramData\provision\conda\envs\python\Library\bin', ;]
      python: '3.8'
      values: {PYTHONNOUSERSITE: '1'}
  - 'devtools: Install the C++ compiler [build_tools:machine]': {installer: vs_buildtools-2022.exe bc2d5899, timeout: 3600, version: any}
  - 'devtools: Install git [git_program:machine]': {installer: Git-2.51.0-64-bit.exe 17a2488b, timeout: 3600}
  - 'devtools: Install VS Code [vscode:machine]': {installer: vscode-1.134.0.exe fd2c5d75, timeout: 3600}
  - 'devtools: Set VS Code to the environment''s interpreter [vscode_interpreter:user]': {interpreter: 'C:\ProgramData\provision\conda\envs\python\python.exe', settings: 'C:\Users\ops\AppData\Roaming\Code\User\settings.json'}
  verdict: tested
  versions: {driver: '445.87', python: '3.8'}
