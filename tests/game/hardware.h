/* The Game Boy's registers and video memory, as far as the game uses them. */
#ifndef GAME_HARDWARE_H
#define GAME_HARDWARE_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint8_t *)(address))

#define CART_RAM_GATE REGISTER(0x0000)
#define JOYPAD REGISTER(0xFF00)
#define IRQ_PENDING REGISTER(0xFF0F)
#define LCD_CONTROL REGISTER(0xFF40)
#define LCD_STATUS REGISTER(0xFF41)
#define LCD_LINE REGISTER(0xFF44)
#define LCD_LINE_MATCH REGISTER(0xFF45)
#define BACKGROUND_PALETTE REGISTER(0xFF47)
#define SPRITE_PALETTE REGISTER(0xFF48)
#define IRQ_ENABLE REGISTER(0xFFFF)

#define TILE_DATA ((volatile uint8_t *)0x8000)
#define TILE_MAP ((volatile uint8_t *)0x9800)
#define SPRITE_TABLE ((volatile uint8_t *)0xFE00)

enum {
    IRQ_VBLANK = 0x01,
    IRQ_LINE_MATCH = 0x02,
};

enum {
    PAD_A = 0x01,
    PAD_B = 0x02,
    PAD_START = 0x08,
    PAD_RIGHT = 0x10,
    PAD_LEFT = 0x20,
    PAD_UP = 0x40,
    PAD_DOWN = 0x80,
};

#endif
