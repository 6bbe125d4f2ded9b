- activate: . /opt/provision/etc/profile.d/conda.sh && conda activate tensorflow
  lock terms: [channels conda-forge, tensorflow 2.15]
  steps:
  - 'conda: Install or adopt conda [conda:/opt/provision]': {prefix: /opt/provision, timeout: 3600}
  - 'conda: Give login shells the conda command [conda_shell_hook:/opt/provision]': {env: tensorflow, prefix: /opt/provision}
  - 'conda: Create the environment [conda_env:tensorflow]':
      early:
        constraints: [tensorflow-gpu<0, tensorflow-cpu<0, tensorflow-rocm<0, intel-tensorflow<0, tf-nightly<0, tf-nightly-gpu<0, tf-nightly-cpu<0]
        python: '3.11'
        requirements: [tensorflow==2.15.*, keras==2.15.*]
      env: tensorflow
      prefix: /opt/provision
      python: '3.11'
  - 'conda: Check that no file has been changed [deep:tensorflow]':
      env: tensorflow
      packages:
      - framework: tensorflow
        requirements: [keras==2.15.*]
        rivals: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm, intel-tensorflow, tf-nightly, tf-nightly-gpu, tf-nightly-cpu]
        version: '2.15'
      prefix: /opt/provision
  - 'conda: Let its Python run without activation [startup:tensorflow]':
      env: tensorflow
      prefix: /opt/provision
      python: '3.11'
      values: {PYTHONNOUSERSITE: '1'}
  - 'tensorflow: Install the framework and the packages [packages:tensorflow]':
      env: tensorflow
      packages:
        framework: tensorflow
        requirements: [keras==2.15.*]
        rivals: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm, intel-tensorflow, tf-nightly, tf-nightly-gpu, tf-nightly-cpu]
        version: '2.15'
      prefix: /opt/provision
      python: '3.11'
  - 'tensorflow: Set the variables on activation [activation:tensorflow/environment]':
      env: tensorflow
      name: environment
      prefix: /opt/provision
      values: {PYTHONNOUSERSITE: '1'}
  - 'tensorflow: Remove the packages that have left the playbook [leftover_packages:tensorflow]': {env: tensorflow, prefix: /opt/provision, sets: 1}
  - 'verify: Check the files of the other packages [other_packages:tensorflow]':
      env: tensorflow
      packages:
      - framework: tensorflow
        requirements: [keras==2.15.*]
        rivals: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm, intel-tensorflow, tf-nightly, tf-nightly-gpu, tf-nightly-cpu]
        version: '2.15'
      prefix: /opt/provision
  - 'verify: Check that nothing shadows the libraries [library_path:tensorflow]': {environment: /opt/provision/envs/tensorflow}
  - 'verify: Run the workloads [verify:tensorflow]':
      dataset: mnist
      env: tensorflow
      mnist_file: /data/mnist.npz
      prefix: /opt/provision
      timeout: 60
      variables: {PYTHONNOUSERSITE: '1'}
      versions: {keras: '2.15', python: '3.11', tensorflow: '2.15'}
  verdict: tested
  versions: {keras: '2.15', python: '3.11', tensorflow: '2.15'}
