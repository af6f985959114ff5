cmocka = dependency('cmocka')

# tests/unit/test_NAME.c
unit_tests = [
  'base',
  'binaries',
  'gpu',
  'links',
  'process',
  'requirements',
  'resources',
  'target',
  'toml',
  'yaml',
]
foreach name : unit_tests
  test(name, executable('test_' + name, 'unit/test_@0@.c'.format(name), dependencies: [core, cmocka]))
endforeach

# Programs through which pytest reaches the library: tests/drivers/NAME.c
drivers = [
  'dlopen_host',
  'environment_driver',
  'json_driver',
  'loader_driver',
  'packaging_driver',
  'probe_tree',
  'stack_driver',
  'toml_decoder',
]
foreach name : drivers
  executable(name, 'drivers/@0@.c'.format(name), dependencies: core)
endforeach

executable(
  'shuffled_rules',
  'drivers/shuffled_rules.c',
  objects: torchready.extract_all_objects(recursive: true),
  include_directories: source_root,
  dependencies: [static_dependencies, libarchive, core_dependencies],
  link_args: '-Wl,--wrap=judge',
)

subdir('fuzz')
executable(
  'bundle_driver',
  'drivers/bundle_driver.c',
  '../src/bundle/install/module_file.c',
  '../src/bundle/unpack/patch.c',
  '../src/bundle/unpack/unpack.c',
  dependencies: [libarchive, core],
)

subdir('standins')

executable('example_gpus', '../examples/c/gpus.c', dependencies: libtorchready)

# The peer of the YAML benchmark. Static, as in torchready, so that neither pays for loading it.
executable(
  'yaml_events',
  '../bench/yaml_events.c',
  dependencies: cc.find_library('yaml', static: true, required: false, disabler: true),
)

executable('starved_library', 'drivers/starved_library.c', dependencies: libtorchready)

# The same tests of the released interface, compiled against the header as it was released.
test(
  'released library',
  executable(
    'test_released_library',
    'unit/test_library.c',
    include_directories: 'fixtures/released',
    link_with: shared,
    dependencies: [cmocka, dependency('threads')],
  ),
  args: meson.current_build_dir() / 'standins',
  workdir: meson.current_source_dir() / 'fixtures',
  depends: [torchready, standin_cuda, standin_nvml],
)

executable('library_driver', 'drivers/library_driver.c', dependencies: libtorchready)

# Through the public header and the shared library alone.
test(
  'library',
  executable(
    'test_library',
    'unit/test_library.c',
    dependencies: [libtorchready, cmocka, dependency('threads')],
  ),
  args: meson.current_build_dir() / 'standins',
  workdir: meson.current_source_dir() / 'fixtures',
  depends: [torchready, standin_cuda, standin_nvml],
)
