# Topics with structs of their own, in a header of the same name.
annotated_topics = [
  'alignment',
  'corners',
  'counts',
  'directions',
  'disguised',
  'expressions',
  'foreign',
  'malloc_graphs',
  'range_costs',
  'ranges',
  'relinking',
  'returning',
  'scratch',
  'seams',
  'sequences',
  'sharing',
  'swapping',
  'switching',
  'unfollowed',
  'unlinking',
  'updates',
  'variants',
]

shape_sources = files(
  'checking.c',
  'depth.c',
  'graphs.c',
  'large.c',
  'mirrors.c',
  'nested.c',
  'options.c',
  'routes.c',
  'steps.c',
  'streams.c',
  'variables.c',
)
foreach topic : annotated_topics
  shape_sources += [
    topic + '.c',
    dcgen_generator.process(topic + '.h', extra_args: ['-I', support_include_dir]),
  ]
endforeach

# The cases are straight-line code, which takes long to optimise and gains nothing by it.
shapes = executable('shapes', shape_sources,
  c_args: under_asan ? '-DUNDER_ASAN' : [],
  dependencies: [specimen_dep, deepcopy_dep],
  override_options: ['optimization=0'])

foreach backend, settings : long_backends
  test('shapes-' + backend, shapes,
    kwargs: settings + {'env': settings['env'] + small_cases_env})
endforeach
test('shapes-queued', shapes,
  kwargs: long_queued_settings + {'env': queued_settings['env'] + small_cases_env})

subdir('parts')
