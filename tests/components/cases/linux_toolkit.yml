defaults: {host: linux_toolkit, stack: {cuda: {version: "12.4", source: system}, cudnn: "8.9"}}
cases:
  an intact toolkit has no finding:
    findings: {}
  cuDNN is missing because the toolkit is:
    host: linux_bare
    roles: [cuda, cudnn]
    findings:
      cuda_toolkit:12.4 version: [broken, cuda, repair]
      cudnn_archive:/usr/local/cuda-12.4 version: [broken, cudnn, repair, cuda_toolkit:12.4 version]
  a lost library of CUDA is broken:
    edits: {'^file\tlibcublas\.so.*\n': ''}
    findings: {cuda_toolkit:12.4 files: [broken, cuda, repair]}
    says: libcublas.so.*
  a lost library of cuDNN is broken:
    edits: {'^file\tlibcudnn_ops_infer.*\n': ''}
    findings: {cudnn_archive:/usr/local/cuda-12.4 files: [broken, cudnn, repair]}
  a missing cuDNN does not follow from a damaged toolkit:
    edits: {'^file\tlib(cufft|cudnn).*\n': '', '^(version|cudnn)\t8.9.7\n': ''}
    findings:
      cuda_toolkit:12.4 files: [broken, cuda, repair]
      cudnn_archive:/usr/local/cuda-12.4 version: [broken, cudnn, repair]
  another update of the series only differs:
    stack: {cuda: {version: 12.4.0, source: system}}
    findings: {cuda_toolkit:12.4 version: [differs, cuda, repair]}
  another cuDNN only differs:
    stack: {cudnn: "8.8"}
    findings: {cudnn_archive:/usr/local/cuda-12.4 version: [differs, cudnn, repair]}
  an interrupted install is finished:
    edits: {'^mark\tunpacked': 'mark\tunfinished\n\g<0>'}
    findings: {cuda_toolkit:12.4 last apply: [differs, cuda, repair]}
  a directory that holds something else is never installed into:
    stack: {cuda: {version: "12.4", source: system, path: /etc/apt}, cudnn: null}
    findings: {cuda_toolkit:12.4 version: [broken, cuda, blocks]}
    says: holds files that are no toolkit
  an unwanted toolkit goes at the end of the play:
    stack: {cuda: {version: "12", state: absent}, cudnn: null}
    findings: {unwanted_toolkits:12 /usr/local/cuda-12.4: [differs, cuda, at_end]}
  another series is not removed:
    stack: {cuda: {version: "11", state: absent}, cudnn: null}
    findings: {}
  an unwanted cuDNN goes at the end of the play:
    stack: {cuda: null, cudnn: {version: "8", state: absent}}
    findings: {unwanted_cudnn:8 /usr/local/cuda-12.4: [differs, cudnn, at_end]}
  a runfile that could not start is not downloaded:
    host: linux_bare
    stack: {cudnn: null}
    roles: [cuda]
    edits: {'\A\Z': 'lacks\tlibxml2.so.2\n'}
    findings: {cuda_toolkit:12.4 version: [broken, cuda, blocks]}
    says: The runfile needs libxml2.so.2
