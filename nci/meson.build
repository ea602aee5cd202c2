nci_sources = []
foreach folder : ['base', 'model', 'emulator', 'backends', 'features']
  subdir(folder)
endforeach

bridge_folder = get_option('prefix') / get_option('datadir') / 'emufs'
install_data('backends/bizhawk/bridge.lua', install_dir: bridge_folder)

nci_library = static_library(
  'nci', nci_sources,
  c_args: strict + ['-DBIZHAWK_BRIDGE="@0@"'.format(bridge_folder / 'bridge.lua')],
  dependencies: [glib, cjson, zlib, rcheevos, cc.find_library('m'), dependency('threads')],
)
nci = declare_dependency(
  link_with: nci_library,
  include_directories: '.',
  dependencies: [glib, cjson],
)
