# Copies with a malloc flag go to real libraries' own destructors. AddressSanitizer is the judge.
cjson_dep = dependency('libcjson', required: false)
libsvm_dep = cc.find_library('svm', has_headers: 'libsvm/svm.h', required: false)

foreach name, library : {
  'cjson': {'dependency': cjson_dep, 'header': 'json_fields.h'},
  'libsvm': {'dependency': libsvm_dep, 'header': '../../samples/svm/job.h'},
}
  if not library['dependency'].found()
    test(name, skip, args: name + ' is not installed')
    continue
  endif
  test(name,
    executable(name, name + '.c', 'reload.c', dcgen_generator.process(library['header']),
      include_directories: '../../samples/svm',
      dependencies: [library['dependency'], support_dep, deepcopy_dep]),
    kwargs: test_backends['host'])
endforeach
