defaults:
  host: linux_environment
  stack: {gpu: optional, env: work, python: "3.7", tensorflow: "1.15", keras: 2.3.1, cuda: "10.0", cudnn: "7.6"}
cases:
  a missing package is installed:
    stack: {packages: [pillow]}
    findings: {packages:work pillow: [broken, framework, repair]}
    repairs: {packages:work: [pip_install]}
  another version that works only differs:
    stack: {keras: 2.3.0}
    findings: {packages:work keras: [differs, framework, repair]}
  another version of a package that others need is broken:
    stack: {packages: [six<1.12]}
    findings: {packages:work six: [broken, framework, repair]}
  a version that the framework cannot work with is broken:
    edits: {'Keras-2\.3\.1': Keras-2.6.0, '^header\tVersion: 2\.3\.1': 'header\tVersion: 2.6.0'}
    findings: {packages:work keras: [broken, framework, repair]}
  a second distribution of the framework is broken:
    edits:
      '^exists\t(.*work)$': '\g<0>\ndistribution\t\1/lib/python3.7/site-packages/tensorflow-1.15.5.dist-info/METADATA\nheader\tName: tensorflow\nheader\tVersion: 1.15.5'
    findings: {packages:work tensorflow: [broken, framework, repair]}
  a lost file of the framework is broken:
    edits:
      '^exists\t(.*work)$': '\g<0>\nfault\t\1/lib/python3.7/site-packages/tensorflow_gpu-1.15.5.dist-info/RECORD\tmissing\tlib/python3.7/site-packages/tensorflow/__init__.py'
    findings: {packages:work tensorflow-gpu files: [broken, framework, repair]}
  a lost file of a package that the stack does not need only differs:
    edits:
      '^exists\t(.*work)$': '\g<0>\ndistribution\t\1/lib/python3.7/site-packages/mine-1.0.dist-info/METADATA\nheader\tName: mine\nheader\tVersion: 1.0\nfault\t\1/lib/python3.7/site-packages/mine-1.0.dist-info/RECORD\tmissing\tlib/python3.7/site-packages/mine.py'
    findings: {other_packages:work mine files: [differs, framework, repair]}
  changed code is broken, and changed data only differs:
    edits:
      '^exists\t(.*work)$': '\g<0>\nfault\t\1/conda-meta/cudnn-7.6.5.32-ha8d7eb6_1.json\tchanged\tinclude/cudnn.h\nfault\t\1/lib/python3.7/site-packages/Keras-2.3.1.dist-info/RECORD\tchanged\tlib/python3.7/site-packages/keras/models.py'
    findings:
      deep:work cudnn hashes: [differs, cudnn, repair]
      deep:work keras hashes: [broken, framework, repair]
  a user's own copy of a package is left to that user:
    deep: true
    edits: {'^startup\tisolated': 'startup\topen', '\A\Z': 'site\talice\t/home/alice/.local/lib/python3.7/site-packages\npackage\tnumpy-1.21.6.dist-info\n'}
    findings: {user_site:work alice: [differs, framework, by_hand]}
  a user's own copy does not matter to a Python that ignores it:
    deep: true
    edits: {'\A\Z': 'site\talice\t/home/alice/.local/lib/python3.7/site-packages\npackage\tnumpy-1.21.6.dist-info\n'}
    findings: {}
  changed code is broken and changed data differs, each in its own part of the stack:
    edits:
      '^exists\t(.*work)$': '\g<0>\nfault\t\1/conda-meta/cudnn-7.6.5.32-ha8d7eb6_1.json\tchanged\tinclude/cudnn.h\nfault\t\1/conda-meta/cudatoolkit-10.0.130-h9ed11e1_13.json\tchanged\tlib/libcublas.so.10.0\nfault\t\1/conda-meta/python-3.7.12-hf930737_100_cpython.json\tchanged\tlib/python3.7/os.py'
    findings:
      deep:work cudatoolkit hashes: [broken, cuda, repair]
      deep:work cudnn hashes: [differs, cudnn, repair]
      deep:work python hashes: [broken, python, repair]
