defaults: {host: windows_toolkit, stack: {driver: "445.87"}}
shared_edits:
  - &no_driver {'^smi\t.*\n': '', '^smi_status\t0': 'smi_status\t127', nvlddmkm: ''}
  - &failing {'^smi\t.*': 'smi\tNVIDIA-SMI has failed', '^smi_status\t0': 'smi_status\t9'}
cases:
  a healthy driver has no finding:
    findings: {}
  a missing driver is installed even if none is declared:
    stack: {driver: null, gpu: required}
    edits: *no_driver
    findings: {driver:nvidia version: [broken, driver, repair]}
  keep never installs:
    stack: {driver: keep}
    edits: *no_driver
    findings: {driver:nvidia version: [broken, driver, blocks]}
    says: "driver: keep"
  a failing driver is quoted, and is not replaced unless a version is declared:
    stack: {driver: null, gpu: required}
    edits: *failing
    findings: {driver:nvidia version: [broken, driver, blocks]}
    says: NVIDIA-SMI has failed
  a failing driver is replaced by the declared one:
    edits: *failing
    findings: {driver:nvidia version: [broken, driver, repair]}
  another version that works only differs:
    edits: {'445\.87': '536.23'}
    findings: {driver:nvidia version: [differs, driver, repair]}
  an account without rights cannot install:
    edits: {<<: *no_driver, '^privileged\tTrue': 'privileged\tFalse'}
    findings: {driver:nvidia version: [broken, driver, blocks]}
  an installed driver that awaits its reboot is not installed again:
    edits: {<<: *failing, '^registered\t': 'registered\t445.87', '\A\Z': 'reboot\tdriver:nvidia\n'}
    findings: {driver:nvidia reboot: [differs, driver, reboot]}
  a stored selection that hides every GPU is left to its owner:
    edits: {'\A\Z': 'variable\tuser\tCUDA_VISIBLE_DEVICES\t-1\n'}
    findings: {gpu_selection:CUDA_VISIBLE_DEVICES user: [broken, driver, by_hand]}
    says: hides every GPU
  an exclusive stack removes a selection that names no GPU:
    stack: {exclusive: true}
    edits: {'\A\Z': 'variable\tmachine\tCUDA_VISIBLE_DEVICES\t1\n'}
    findings: {gpu_selection:CUDA_VISIBLE_DEVICES machine: [broken, driver, repair]}
    repairs: {gpu_selection:CUDA_VISIBLE_DEVICES: [store_variables]}
  a selection of a GPU that is there is no finding:
    edits: {'\A\Z': 'variable\tuser\tCUDA_VISIBLE_DEVICES\t0\n'}
    findings: {}
  a Standard package is kept where it installs:
    edits: {'445\.87': '536.23'}
    findings: {driver:nvidia version: [differs, driver, repair]}
    says: 445.87-desktop-win10-64bit-international-whql.exe
  a DCH driver is replaced by a DCH package:
    edits: {'445\.87': '536.23', '^system_type': 'has\tdch\nsystem_type'}
    findings: {driver:nvidia version: [differs, driver, repair]}
    says: 445.87-desktop-win10-64bit-international-dch-whql.exe
  with only a Standard package the plan is refused:
    stack: {driver: "436.48"}
    edits: {'^system_type\t1': 'has\tdch\nsystem_type\t2'}
    findings: {driver:nvidia version: [differs, driver, blocks]}
    says: does not install over this host's DCH driver
  a server gets the package for its own release:
    stack: {driver: null, gpu: required}
    edits: {<<: *no_driver, DEV_1B06: DEV_1EB8, '^edition\t.*': 'edition\tWindows Server 2019 Standard'}
    findings: {driver:nvidia version: [broken, driver, repair]}
    says: 538.15-data-center-tesla-desktop-winserver-2019-2022
  a workstation's GPU on an older server gets a server's package:
    stack: {driver: null, gpu: required}
    edits: {<<: *no_driver, DEV_1B06: DEV_1E30, '^edition\t.*': 'edition\tWindows Server 2016 Standard'}
    findings: {driver:nvidia version: [broken, driver, repair]}
    says: quadro-rtx-winserv-2016-2019
