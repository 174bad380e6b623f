project('scale', 'c', meson_version: '>=0.57')

scale = executable('scale', 'scale.c', dependencies: dependency('OpenCL'))
test('small-groups', scale, args: ['16'])
test('usual-groups', scale)

add_test_setup(
  'clcheck',
  exe_wrapper: [find_program('clcheck'), 'run', '--config', meson.project_source_root() / 'clcheck.toml', '--'],
)
