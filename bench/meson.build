if not openmp_dep.found() or not add_languages('cpp', native: false, required: false)
  test('bench on the host backend', skip, args: 'no OpenMP, or no C++ compiler', suite: 'bench')
  test('bench', skip, args: 'no OpenMP, or no C++ compiler', suite: ['bench', 'gpu'])
  subdir_done()
endif

bench_sources = files(
  'baselines.c',
  'bench.c',
  'calls.c',
  'conversions.c',
  'device_host.c',
  'group_first.c',
  'group_from_device.c',
  'group_images.c',
  'group_mirrors.c',
  'group_parts.c',
  'group_pinned.c',
  'group_scaling.c',
  'group_vectors.cpp',
  'json.c',
  'main.c',
  'measure.c',
  'pack.c',
  'process.c',
  'report.c',
  'simulation.c',
  'workload.c',
)
vectors_code = custom_target('vectors.dc',
  input: 'vectors.hpp',
  output: ['vectors.dc.cpp', 'vectors.dc.h'],
  depfile: 'vectors.dc.d',
  command: dcgen_command)
bench = executable('bench',
  bench_sources,
  vectors_code,
  dcgen_generator.process('types.h'),
  have_cuda ? ['device_cuda.c', nvcc_generator.process('launch.cu')] : [],
  c_args: have_cuda ? ['-DHAVE_CUDA'] : [],
  link_args: have_cuda ? ['-Wl,--wrap=cudaMemcpy,--wrap=cudaMemcpyAsync'] : [],
  include_directories: runtime_include,
  override_options: ['cpp_std=c++17'],
  dependencies: [deepcopy_static_dep, cudart_dep, openmp_dep, threads_dep])

# These check every copy, and judge no time.
bench_smoke = ['--quick', '--runs', '2']
test('bench on the host backend', bench, args: bench_smoke + '--host', suite: 'bench', timeout: 120,
  env: {'OMP_WAIT_POLICY': 'passive'})
if have_cuda
  test('bench', bench, args: bench_smoke, suite: ['bench', 'gpu'], timeout: 120)
else
  test('bench', skip, args: 'no nvcc', suite: ['bench', 'gpu'])
endif
