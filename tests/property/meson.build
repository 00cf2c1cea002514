property_model = static_library('property-model', 'model.c')
write_header = executable('write_header', 'write_header.c', link_with: property_model)

property_sources = files(
  'aim.c',
  'allocations.c',
  'compare.c',
  'evaluate.c',
  'graph_routes.c',
  'grow.c',
  'kernel.c',
  'mirror_routes.c',
  'part_routes.c',
  'property.c',
  'report.c',
  'space.c',
  'survey.c',
  'survey_blocks.c',
  'travel.c',
  'trial.c',
)
property_library = static_library('property', property_sources,
  include_directories: public_include,
  dependencies: support_dep)

# `property` has fixed types. `property-seeded` is built on request, for $PROPERTY_HEADER_SEED.
property_families = '40'
foreach name, seed : {'property': '1', 'property-seeded': '-'}
  fixed = seed != '-'
  stem = name.underscorify()
  types = custom_target(
    output: [stem + '_types.h', stem + '_catalog.c'],
    command: [write_header, seed, property_families, '@OUTPUT@'],
    build_always_stale: not fixed,
    build_by_default: false)
  tables = custom_target(
    input: types[0],
    output: [stem + '_types.dc.c', stem + '_types.dc.h'],
    depfile: stem + '_types.dc.d',
    command: dcgen_command)
  program = executable(name, types, tables,
    link_whole: property_library,
    link_with: property_model,
    dependencies: [support_dep, deepcopy_dep],
    build_by_default: fixed)
  if fixed
    fixed_program = program
    foreach backend, settings : test_backends
      test('property-' + backend, program, kwargs: settings)
    endforeach
    test('property-queued', program, kwargs: queued_settings)
  endif
endforeach

subdir('sequences')

# Big graphs again, through a runtime that ThreadSanitizer watches. It can't be mixed with other
# sanitizers, and some kernels lay memory out in ways that it refuses.
tsan_flag = '-fsanitize=thread'
tsan_works = false
if get_option('b_sanitize') == 'none' and not get_option('b_coverage') and cc.get_id() == 'gcc'
  tsan_trial = cc.run('int main(void) { return 0; }', args: tsan_flag, name: 'ThreadSanitizer')
  tsan_works = tsan_trial.compiled() and tsan_trial.returncode() == 0
endif
if tsan_works
  watched_runtime = static_library('deepcopy-tsan', runtime_sources,
    c_args: tsan_flag,
    implicit_include_directories: false,
    include_directories: [public_include, runtime_include],
    dependencies: [dl_dep, threads_dep, xxhash_dep],
    override_options: 'optimization=1')
  test('property-races',
    executable('property-races',
      objects: fixed_program.extract_all_objects(recursive: false),
      link_args: tsan_flag,
      link_whole: property_library,
      link_with: [property_model, watched_runtime],
      dependencies: support_dep),
    kwargs: tap_settings,
    env: {
      # These two get seven threads. With two, the walk's own atomics order most accesses.
      'PROPERTY_SEED': '5',
      'PROPERTY_GRAPHS': '2',
      'PROPERTY_BIG_EVERY': '1',
      'PROPERTY_MIRRORS_ONLY': '1',
      'OMP_WAIT_POLICY': 'passive',
      'TSAN_OPTIONS': 'halt_on_error=1',
    })
else
  test('property-races', skip, args: 'ThreadSanitizer does not work in this build')
endif
