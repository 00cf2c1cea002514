api_0_1_code = custom_target(
  input: 'api_0_1.h',
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  command: dcgen_command)

test('api-0.1',
  executable('api-0.1', 'api_0_1.c', api_0_1_code, dependencies: deepcopy_dep),
  args: meson.current_build_dir() / 'api-0.1.image')

if have_cuda
  api_0_1_object = custom_target(
    input: 'api_0_1_cuda.cu',
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    depends: api_0_1_code,
    command: nvcc_command + ['-I@CURRENT_SOURCE_DIR@', '-I@OUTDIR@'] + nvcc_compile)
  test('api-0.1-cuda',
    executable('api-0.1-cuda', api_0_1_object, api_0_1_code,
      dependencies: [deepcopy_dep, cudart_dep]),
    suite: 'gpu')
endif
