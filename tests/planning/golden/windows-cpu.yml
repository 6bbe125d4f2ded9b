- activate: '"C:\ProgramData\provision\conda\condabin\conda.bat" activate tensorflow'
  lock terms: [channels conda-forge, tensorflow 2.10]
  steps:
  - 'windows_runtime: Install the Visual C++ runtime [vcredist:machine]': {installer: vc_redist.x64.exe 44ddaa08, timeout: 3600}
  - 'windows_runtime: Allow long paths [long_paths:machine]': {}
  - 'conda: Install or adopt conda [conda:C:\ProgramData\provision\conda]': {prefix: 'C:\ProgramData\provision\conda', timeout: 3600}
  - 'conda: Put the conda command on PATH [search_path:conda]':
      entries: ['C:\ProgramData\provision\conda\condabin']
      name: conda
      position: last
  - 'conda: Create the environment [conda_env:tensorflow]': {env: tensorflow, prefix: 'C:\ProgramData\provision\conda', python: '3.10'}
  - 'conda: Check that no file has been changed [deep:tensorflow]':
      env: tensorflow
      packages:
      - constraints: [numpy<2]
        framework: tensorflow
        requirements: [keras==2.10.*]
        rivals: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm, intel-tensorflow, tf-nightly, tf-nightly-gpu, tf-nightly-cpu]
        version: '2.10'
      prefix: C:\ProgramData\provision\conda
  - 'conda: Let its Python run without activation [startup:tensorflow]':
      env: tensorflow
      prefix: C:\ProgramData\provision\conda
      prepended:
      - [PATH, 'C:\ProgramData\provision\conda\envs\tensorflow\Library\bin', ;]
      python: '3.10'
      values: {PYTHONNOUSERSITE: '1'}
  - 'tensorflow: Install the framework and the packages [packages:tensorflow]':
      env: tensorflow
      packages:
        constraints: [numpy<2]
        framework: tensorflow
        requirements: [keras==2.10.*]
        rivals: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm, intel-tensorflow, tf-nightly, tf-nightly-gpu, tf-nightly-cpu]
        version: '2.10'
      prefix: C:\ProgramData\provision\conda
      python: '3.10'
  - 'tensorflow: Set the variables on activation [activation:tensorflow/environment]':
      env: tensorflow
      name: environment
      prefix: C:\ProgramData\provision\conda
      values: {PYTHONNOUSERSITE: '1'}
  - 'tensorflow: Remove the packages that have left the playbook [leftover_packages:tensorflow]': {env: tensorflow, prefix: 'C:\ProgramData\provision\conda', sets: 1}
  - 'verify: Check the files of the other packages [other_packages:tensorflow]':
      env: tensorflow
      packages:
      - constraints: [numpy<2]
        framework: tensorflow
        requirements: [keras==2.10.*]
        rivals: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm, intel-tensorflow, tf-nightly, tf-nightly-gpu, tf-nightly-cpu]
        version: '2.10'
      prefix: C:\ProgramData\provision\conda
  - 'verify: Run the workloads [verify:tensorflow]':
      dataset: generated
      env: tensorflow
      prefix: C:\ProgramData\provision\conda
      timeout: 900
      variables: {PYTHONNOUSERSITE: '1'}
      versions: {keras: '2.10', python: '3.10', tensorflow: '2.10'}
  verdict: tested
  versions: {keras: '2.10', python: '3.10', tensorflow: '2.10'}
