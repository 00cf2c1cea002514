# libclang has no pkg-config file.
prefixes = []
if get_option('libclang_prefix') != ''
  prefixes += get_option('libclang_prefix')
endif
if prefixes.length() == 0 or meson.is_cross_build()
  llvm_config = find_program('llvm-config', required: false, native: true)
  if llvm_config.found()
    prefixes += run_command(llvm_config, '--prefix', check: false).stdout().strip()
  endif
  foreach age : range(17)
    prefixes += ['/usr/lib/llvm-@0@'.format(30 - age), '/usr/lib/llvm/@0@'.format(30 - age)]
  endforeach
  prefixes += ['/usr/local', '/usr']
endif

# The way from bin/ to include/, which holds when the prefix is moved.
installed_include_dir = get_option('prefix') / get_option('includedir')
if not fs.is_absolute(get_option('bindir')) and not fs.is_absolute(get_option('includedir'))
  installed_include_dir = get_option('includedir')
  foreach step : get_option('bindir').split('/')
    installed_include_dir = '..' / installed_include_dir
  endforeach
endif

annotation_parser_sources = files('annotations.c', 'tokens.c', 'util.c')
annotation_parser_headers = files('annotations.h', 'diagnostics.h', 'size_limits.h', 'tokens.h', 'util.h')

dcgen_sources = annotation_parser_sources + files(
  'bind.c',
  'build.c',
  'canonical.c',
  'check.c',
  'check_expression.c',
  'containers.c',
  'diagnostics.c',
  'dimensions.c',
  'directives.c',
  'emit_checks.c',
  'emit_header.c',
  'emit_source.c',
  'explain.c',
  'files.c',
  'handing.c',
  'levels.c',
  'main.c',
  'model.c',
  'one_file.c',
  'options.c',
  'output.c',
  'parse/bases.c',
  'parse/classes.c',
  'parse/constants.c',
  'parse/cuda.c',
  'parse/container_fields.c',
  'parse/containers.c',
  'parse/declarations.c',
  'parse/generated.c',
  'parse/guards.c',
  'parse/headers.c',
  'parse/library.c',
  'parse/lines.c',
  'parse/nesting.c',
  'parse/offsets.c',
  'parse/precompiled.c',
  'parse/probes.c',
  'parse/questions.c',
  'parse/records.c',
  'parse/search.c',
  'parse/sources.c',
  'parse/types.c',
  'parse/unit.c',
  'program.c',
  'refusals.c',
  'resolve.c',
  'rewrite.c',
  'rewrite_methods.c',
  'rewrite_node.c',
  'roots.c',
  'suggest/comments.c',
  'suggest/counts.c',
  'suggest/extents.c',
  'suggest/names.c',
  'suggest/siblings.c',
  'suggest/suggest.c',
  'suggest/targets.c',
  'tables.c',
  'tags.c',
  'traits.c',
  'ups.c',
)

# A cross build makes dcgen twice. One runs during the build, and reads headers as the target's
# compiler does. The other is for the target, and is installed if there is a libclang for it.
installs_dcgen = false
foreach native : meson.is_cross_build() ? [false, true] : [false]
  compiler = meson.get_compiler('c', native: native)
  libclang_dir = ''
  foreach prefix : prefixes
    foreach lib : ['lib', 'lib64']
      if libclang_dir != '' or not fs.exists(prefix / 'include/clang-c/Index.h') or not fs.exists(prefix / lib / 'libclang.so')
        continue
      elif not meson.is_cross_build() or compiler.links('int main(void) { return 0; }', args: prefix / lib / 'libclang.so')
        libclang_dir = prefix / lib
        libclang_dep = declare_dependency(
          compile_args: prefix == '/usr' ? [] : ['-isystem', prefix / 'include'],
          dependencies: compiler.find_library('clang', dirs: libclang_dir))
      endif
    endforeach
  endforeach
  if libclang_dir == '' and meson.is_cross_build() and not native
    continue
  elif libclang_dir == ''
    error('dcgen needs libclang 14 or later: install libclang-dev, or set -Dlibclang_prefix')
  endif

  settings = {
    'DCGEN_VERSION': meson.project_version(),
    'INSTALLED_INCLUDE_DIR': installed_include_dir,
    'SOURCE_INCLUDE_DIR': public_include_dir,
    'CLANG_LIBRARY_DIR': libclang_dir,
    'CUDA_INCLUDE_DIR': cuda_include_dirs.get(0, '/usr/local/cuda/include'),
    'COMPILER_INCLUDE_DIR': run_command(cc.cmd_array(), '-print-file-name=include', check: false).stdout().strip(),
    'TARGET_TRIPLE': '',
    'TARGET_SYSROOT': '',
  }
  if native
    target_compiler = cc.cmd_array() + get_option('c_args')
    settings += {
      'TARGET_TRIPLE': run_command(target_compiler, '-dumpmachine', check: true).stdout().strip(),
      'TARGET_SYSROOT': run_command(target_compiler, '-print-sysroot', check: false).stdout().strip(),
    }
  endif
  definitions = ['-D_GNU_SOURCE']
  foreach name, value : settings
    definitions += '-D@0@="@1@"'.format(name, value)
  endforeach

  dcgen = executable(native ? 'dcgen-native' : 'dcgen', dcgen_sources,
    c_args: definitions,
    include_directories: public_include,
    dependencies: [libclang_dep, dependency('threads', native: native)],
    native: native,
    install_rpath: libclang_dir.startswith('/usr/lib') ? '' : libclang_dir,
    install: not native)
  installs_dcgen = installs_dcgen or not native
endforeach
meson.override_find_program('dcgen', dcgen)
install_man('dcgen.1')
