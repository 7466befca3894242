# meson setup --pkg-config-path PREFIX/lib/pkgconfig build && meson test -C build
project('slotwise-c-examples', 'c', default_options: ['c_std=c99', 'warning_level=3'])

slotwise = dependency('slotwise', version: '>=0.1')
slotwise_static = dependency('slotwise', version: '>=0.1', static: true)

shaders = files('../lit.vert.spv', '../lit.frag.spv')
tables = meson.current_source_dir() / '../selector/tables'

link = executable('link', 'link.c', 'common.c', dependencies: slotwise)
test('link', link, args: shaders)

# A driver is a shared library of its own, so it takes the static one.
selector = executable(
  'selector',
  ['selector/main.c', 'selector/registers.c', 'selector/select.c', 'selector/table.c', 'common.c'],
  c_args: '-DTABLES_FOLDER="@0@"'.format(tables),
  dependencies: slotwise_static,
)
test('selector', selector, args: shaders)
