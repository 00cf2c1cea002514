project('deepcopy', 'c',
  version: '0.2.0',
  meson_version: '>=1.0.1',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=false', 'buildtype=debugoptimized',
                    'b_ndebug=if-release'])

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')

# Programs keep working, so the soname stays from release to release.
soversion = 0
public_include = include_directories('include')
public_include_dir = meson.current_source_dir() / 'include'

# The header states the version too, since programs include it without any build step of ours.
version = meson.project_version().split('.')
version_number = version[0].to_int() * 10000 + version[1].to_int() * 100 + version[2].to_int()
assert(fs.read('include/deepcopy/deepcopy.h').contains('#define DC_VERSION @0@\n'.format(version_number)),
  'DC_VERSION in deepcopy.h differs from the version of the project')

# ---- Dependencies ----

threads_dep = dependency('threads')
dl_dep = dependency('dl')
math_dep = cc.find_library('m')
# Inlined, so that programs need no xxHash to link or to run. Its header suits any machine.
xxhash_package = dependency('libxxhash', required: not meson.is_cross_build())
if not xxhash_package.found()
  xxhash_package = dependency('libxxhash', native: true)
  cc.has_header('xxhash.h', dependencies: xxhash_package.partial_dependency(compile_args: true), required: true)
endif
xxhash_dep = declare_dependency(
  compile_args: '-DXXH_INLINE_ALL',
  dependencies: xxhash_package.partial_dependency(compile_args: true, includes: true))
mpi_dep = dependency('mpi', language: 'c', include_type: 'system', required: get_option('mpi'))
have_mpi = mpi_dep.found()

check_dep = dependency('check', required: get_option('tests').disable_auto_if(meson.is_subproject()))
build_tests = check_dep.found()
build_samples = get_option('samples').disable_auto_if(meson.is_subproject()).allowed()
build_bench = get_option('bench').disable_auto_if(meson.is_subproject()).allowed()
# The library links no OpenMP runtime. The benchmark and some tests are programs that do.
openmp_dep = dependency('openmp', language: 'c', required: false)

subdir('toolchain')

# ---- The product ----

subdir('gen')

# For a custom_target whose outputs are @BASENAME@.dc.c and @BASENAME@.dc.h, or the latter alone.
dcgen_command = [dcgen, '-o', '@OUTDIR@/@BASENAME@.dc', '--depfile', '@DEPFILE@', '@INPUT@']
dcgen_generator = generator(dcgen,
  output: ['@BASENAME@.dc.c', '@BASENAME@.dc.h'],
  depfile: '@BASENAME@.dc.d',
  arguments: ['-o', '@BUILD_DIR@/@BASENAME@.dc', '--depfile', '@DEPFILE@', '@INPUT@', '@EXTRA_ARGS@'])
# For a source file that holds its own types.
dcgen_source_generator = generator(dcgen,
  output: '@BASENAME@.dc.h',
  depfile: '@BASENAME@.dc.d',
  arguments: ['-o', '@BUILD_DIR@/@BASENAME@.dc', '--depfile', '@DEPFILE@', '@INPUT@', '@EXTRA_ARGS@'])

subdir('kernels')
subdir('runtime')
subdir('inspect')
subdir('check')
subdir('packaging')

# The tests that install deepcopy wait for these.
installed_targets = [dccheck, dcgen, dcinspect, deepcopy_shared, deepcopy_static]
if have_mpi
  installed_targets += [deepcopy_mpi_shared, deepcopy_mpi_static]
endif

# ---- What only deepcopy's own build wants ----

# Stands in for a test whose tools are missing: test(NAME, skip, args: REASON).
skip = find_program('toolchain/skip')

# For the samples and tests that start mpirun. Open MPI refuses root and more ranks than cores.
mpirun_env = [
  'OMPI_ALLOW_RUN_AS_ROOT=1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1',
  'OMPI_MCA_rmaps_base_oversubscribe=1',
  'PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe',
]
# Open MPI doesn't free all that it allocates.
mpi_env = mpirun_env + ['LSAN_OPTIONS=detect_leaks=0']

if build_samples
  subdir('samples')
endif
if build_bench
  subdir('bench')
endif
if build_tests
  subdir('tests')
endif

summary({
  'CUDA backend': have_cuda,
  'MPI': have_mpi,
  'Tests': build_tests,
  'Samples': build_samples,
}, bool_yn: true)
