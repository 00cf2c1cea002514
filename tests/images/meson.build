seal_source = files('seal.c')
image_helpers = static_library('image-helpers', 'images.c', seal_source,
  include_directories: public_include,
  dependencies: [specimen_dep, xxhash_dep])

# Three generated files for one name, so each gets another symbol.
models = []
foreach name : ['first', 'respelled', 'changed']
  models += static_library(name + '-model',
    dcgen_generator.process(name / 'model.h', extra_args: ['--type', 'Model']),
    c_args: '-Ddc_type_of_Model=@0@_model'.format(name),
    include_directories: [public_include, name])
endforeach

dot = find_program('dot', required: false)
if not dot.found()
  test('images-dot', skip, args: 'no Graphviz')
endif
images = executable('images',
  'damage.c', 'dumps.c', 'machines.c', 'rooms.c', 'round_trips.c', 'schemas.c',
  dcgen_generator.process('cases.h', 'machines.h', 'rooms.h'),
  c_args: dot.found() ? '-DDOT_PROGRAM="@0@"'.format(dot.full_path()) : [],
  link_with: [image_helpers, models],
  dependencies: [specimen_dep, deepcopy_dep],
  override_options: ['optimization=0'])
foreach backend, settings : test_backends
  test('images-' + backend, images, kwargs: settings)
endforeach

test('image-files',
  executable('image-files', 'files.c',
    link_with: image_helpers,
    link_args: '-Wl,--wrap=open64,--wrap=pread64,--wrap=pwrite64,--wrap=fsync,--wrap=rename',
    dependencies: [specimen_dep, deepcopy_static_dep]),
  kwargs: test_backends['host'])

test('dcinspect', find_program('inspect'), args: [dcinspect, image_1, abridged])

# The distribution's NumPy is for its own Python, which need not be the first on PATH.
numpy_python = disabler()
foreach name : ['/usr/bin/python3', 'python3']
  python = find_program(name, required: false)
  if python.found() and run_command(python, '-c', 'import numpy', check: false).returncode() == 0
    numpy_python = python
    break
  endif
endforeach
if is_disabler(numpy_python)
  test('dcinspect-values', skip, args: 'no NumPy')
endif
test('dcinspect-values', numpy_python, args: [files('values.py'), dcinspect, image_2, image_1])

test('readme-picture',
  executable('graph', '../../docs/graph.c', dcgen_generator.process('../../docs/graph.h'),
    dependencies: deepcopy_dep))

subdir('convert')
