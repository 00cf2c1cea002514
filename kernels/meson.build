kernel_sources = files('gather.cu', 'relocate.cu')

kernel_objects = []
if have_cuda
  # Machine code for every supported card, and PTX for those to come.
  kernel_flags = nvcc_flags + [
    '-arch=all-major',
    '--threads=0',
    '-Xcompiler=-fvisibility=hidden',
    '-DDC_HAVE_CUDA',
    '-I' + meson.project_source_root() / 'runtime',
  ]
  foreach source : kernel_sources
    kernel_objects += custom_target(
      input: source,
      output: '@BASENAME@.o',
      depfile: '@BASENAME@.d',
      command: [nvcc] + kernel_flags + nvcc_compile)
  endforeach
endif
