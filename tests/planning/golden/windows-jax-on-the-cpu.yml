- activate: '"C:\ProgramData\provision\conda\condabin\conda.bat" activate jax'
  lock terms: [channels conda-forge, jax 0.12]
  steps:
  - 'windows_runtime: Install the Visual C++ runtime [vcredist:machine]': {installer: vc_redist.x64.exe 44ddaa08, timeout: 3600}
  - 'windows_runtime: Allow long paths [long_paths:machine]': {}
  - 'conda: Install or adopt conda [conda:C:\ProgramData\provision\conda]': {prefix: 'C:\ProgramData\provision\conda', timeout: 3600}
  - 'conda: Put the conda command on PATH [search_path:conda]':
      entries: ['C:\ProgramData\provision\conda\condabin']
      name: conda
      position: last
  - 'conda: Create the environment [conda_env:jax]': {env: jax, prefix: 'C:\ProgramData\provision\conda', python: '3.12'}
  - 'conda: Check that no file has been changed [deep:jax]':
      env: jax
      packages:
      - {framework: jax, version: 0.12.2}
      prefix: C:\ProgramData\provision\conda
  - 'conda: Let its Python run without activation [startup:jax]':
      env: jax
      prefix: C:\ProgramData\provision\conda
      prepended:
      - [PATH, 'C:\ProgramData\provision\conda\envs\jax\Library\bin', ;]
      python: '3.12'
      values: {PYTHONNOUSERSITE: '1'}
  - 'jax: Install the framework and the packages [packages:jax]':
      env: jax
      packages: {framework: jax, version: 0.12.2}
      prefix: C:\ProgramData\provision\conda
      python: '3.12'
  - 'jax: Set the variables on activation [activation:jax/environment]':
      env: jax
      name: environment
      prefix: C:\ProgramData\provision\conda
      values: {PYTHONNOUSERSITE: '1'}
  - 'jax: Remove the packages that have left the playbook [leftover_packages:jax]': {env: jax, prefix: 'C:\ProgramData\provision\conda', sets: 1}
  - 'verify: Check the files of the other packages [other_packages:jax]':
      env: jax
      packages:
      - {framework: jax, version: 0.12.2}
      prefix: C:\ProgramData\provision\conda
  - 'verify: Run the workloads [verify:jax]':
      dataset: generated
      env: jax
      prefix: C:\ProgramData\provision\conda
      timeout: 900
      variables: {PYTHONNOUSERSITE: '1'}
      versions: {jax: 0.12.2, python: '3.12'}
  verdict: tested
  versions: {jax: 0.12.2, python: '3.12'}
