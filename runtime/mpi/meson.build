deepcopy_mpi_static = static_library('deepcopy-mpi',
  'broadcast.c', 'channel.c', 'exchange.c', 'payload.c', 'receive.c', 'send.c',
  include_directories: [public_include, runtime_include],
  dependencies: [mpi_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true)

deepcopy_mpi_shared = shared_library('deepcopy-mpi',
  link_whole: deepcopy_mpi_static,
  link_with: deepcopy_shared,
  link_args: shared_link_args,
  link_depends: version_script,
  install_rpath: '$ORIGIN',
  version: meson.project_version(),
  soversion: soversion,
  install: true)

deepcopy_mpi_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? deepcopy_mpi_static : deepcopy_mpi_shared,
  dependencies: [deepcopy_dep, mpi_dep])
meson.override_dependency('deepcopy-mpi', deepcopy_mpi_dep)
