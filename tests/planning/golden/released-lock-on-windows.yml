- activate: '"C:\ProgramData\provision\conda\condabin\conda.bat" activate work'
  lock terms: [channels conda-forge, python 3.7]
  locked files: [archspec-0.2.6-pyhd8ed1ab_0.conda 6a5fddbc, backports.zstd-1.8.0-py314h680f03e_0.conda 60ea6fa8, boltons-26.2.0-pyhd8ed1ab_0.conda 94f79c73, brotli-python-1.2.0-py314he701e3d_1.conda
      2a1e6ef9, bzip2-1.0.8-h0ad9c76_10.conda 69c2ef18, ca-certificates-2026.10.18-h4c7d964_0.conda 9fa1e279, ca-certificates-2026.10.18-h4c7d964_0.conda 9fa1e279,
    certifi-2026.10.18-pyhd8ed1ab_1.conda b8dd8407, cffi-2.0.0-py314h5a2d7ad_1.conda 6838b766, charset-normalizer-3.5.1-pyhd8ed1ab_0.conda 93278415, colorama-0.4.6-pyhd8ed1ab_1.conda
      eee3c8f8, conda-26.1.1-py314h86ab7b2_0.conda f4db6a05, conda-libmamba-solver-26.4.2-pyhd8ed1ab_0.conda 79b726a2, conda-package-handling-2.6.0-pyh5ded981_0.conda
      9564d517, conda-package-streaming-0.13.0-pyhd8ed1ab_0.conda 4074f290, cpp-expected-1.3.1-h477610d_0.conda 4cffd3b7, distro-1.9.0-pyhd8ed1ab_1.conda f1cfa97a,
    fmt-12.1.0-h7f4e812_0.conda 26f230fb, frozendict-2.4.7-pyh851646a_2.conda b4919875, h2-4.4.1-pyhcf101f3_0.conda 8f35dd94]
  steps:
  - 'windows_runtime: Allow long paths [long_paths:machine]': {}
  - 'conda: Install or adopt conda [conda:C:\ProgramData\provision\conda]':
      locked: archspec-0.2.6-pyhd8ed1ab_0.conda 6a5fddbc, and 78 more 5e3f552a
      micromamba: {locked: micromamba-2.9.0-0.tar.bz2 18b428fd, locked_runtime: vc14_runtime-14.51.36247-habf1de7_41.conda 9f5f88f8}
      needed_later: ca-certificates-2026.10.18-h4c7d964_0.conda 9fa1e279, and 12 more fe2ae4a7
      prefix: C:\ProgramData\provision\conda
      timeout: 3600
  - 'conda: Put the conda command on PATH [search_path:conda]':
      entries: ['C:\ProgramData\provision\conda\condabin']
      name: conda
      position: last
  - 'conda: Create the environment [conda_env:work]':
      env: work
      locked: {conda: 'ca-certificates-2026.10.18-h4c7d964_0.conda 9fa1e279, and 12 more fe2ae4a7'}
      micromamba: {locked: micromamba-2.9.0-0.tar.bz2 18b428fd, locked_runtime: vc14_runtime-14.51.36247-habf1de7_41.conda 9f5f88f8}
      prefix: C:\ProgramData\provision\conda
      python: '3.7'
      sources: {is_locked: true}
  - 'conda: Check that no file has been changed [deep:work]':
      env: work
      locked: {conda: 'ca-certificates-2026.10.18-h4c7d964_0.conda 9fa1e279, and 12 more fe2ae4a7'}
      packages:
      - {version: any}
      prefix: C:\ProgramData\provision\conda
      sources: {is_locked: true}
  - 'conda: Let its Python run without activation [startup:work]':
      env: work
      prefix: C:\ProgramData\provision\conda
      prepended:
      - [PATH, 'C:\ProgramData\provision\conda\envs\work\Library\bin', ;]
      python: '3.7'
      values: {PYTHONNOUSERSITE: '1'}
  - 'tensorflow: Install the framework and the packages [packages:work]':
      env: work
      packages: {version: any}
      prefix: C:\ProgramData\provision\conda
      python: '3.7'
      sources: {is_locked: true}
  - 'tensorflow: Set the variables on activation [activation:work/environment]':
      env: work
      name: environment
      prefix: C:\ProgramData\provision\conda
      values: {PYTHONNOUSERSITE: '1'}
  - 'verify: Check the files of the other packages [other_packages:work]':
      env: work
      locked: {conda: 'ca-certificates-2026.10.18-h4c7d964_0.conda 9fa1e279, and 12 more fe2ae4a7'}
      packages:
      - {version: any}
      prefix: C:\ProgramData\provision\conda
      sources: {is_locked: true}
  - 'verify: Run the workloads [verify:work]':
      dataset: generated
      env: work
      prefix: C:\ProgramData\provision\conda
      timeout: 900
      variables: {PYTHONNOUSERSITE: '1'}
      versions: {python: '3.7'}
  verdict: tested
  versions: {python: '3.7'}
