make_rom = find_program('game/make-rom')

roms = {
  'gb': {
    'sources': ['game/game.c', 'game/game.h', 'game/hardware.h', 'game/screen.c',
                'game/tiles.py', 'game/tiles.txt', 'game/waves.c', 'game/waves.h',
                'game/waves_screen.c'],
    'outputs': ['game.gb', 'game.map', 'game.noi', 'game.sym', 'tiles.h'],
  },
  'nes': {
    'sources': ['game/counter.inc', 'game/nes.cfg', 'game/nes.s'],
    'outputs': ['counter.nes', 'counter.nes.lbl'],
  },
  'snes': {
    'sources': ['game/counter.inc', 'game/snes.cfg', 'game/snes.s'],
    'outputs': ['counter.sfc', 'counter.sfc.lbl'],
  },
  'gbc': {
    'sources': ['game/colour.c'],
    'outputs': ['colour.gbc'],
  },
  'save': {
    'sources': ['game/hirom.cfg', 'game/save.s', 'game/snes.cfg'],
    'outputs': ['hirom.lbl', 'hirom.sfc', 'lorom.lbl', 'lorom.sfc'],
  },
  'gba': {
    'sources': ['game/gba.py'],
    'outputs': ['counter.gba', 'counter.gba.sym'],
  },
}
foreach console, rom : roms
  custom_target(
    console + '-rom',
    input: rom['sources'],
    output: rom['outputs'],
    command: [make_rom, console, '@OUTDIR@'],
    build_by_default: true,
  )
endforeach

# RetroArch has no sanitizer runtime, so it could not load a core that needs one.
shared_module(
  'emufs_test_libretro',
  'core/core.c', 'core/layout.c', 'core/machine.c',
  name_prefix: '',
  c_args: ['-D_GNU_SOURCE', '-Wno-unused-parameter', '-fno-sanitize=all'],
  link_args: ['-fno-sanitize=all'],
  override_options: ['optimization=2'],
)

subdir('bench')
subdir('fuzz')
subdir('standin')
subdir('tap')
subdir('unit')
