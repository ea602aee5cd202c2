/* The enemies and the banner. Nothing of them shows or moves until Start is pressed. */
#ifndef GAME_WAVES_H
#define GAME_WAVES_H

#include <stdint.h>

#define ENEMIES 4
#define BANNER_LENGTH 16

/* The game's own alphabet: A to Z in order, then these. */
#define LETTER_A 0x80
#define LETTER_SPACE 0x9A
#define LETTER_END 0xFF

enum {
    KIND_NONE,
    KIND_SLIME,
    KIND_BAT
};

struct enemy {
    uint8_t kind;
    uint8_t hp;
    uint8_t x, y;
    int8_t speed;
    uint8_t unused;
    uint16_t gold;
};

extern volatile struct enemy enemies[ENEMIES];
extern volatile uint8_t banner[BANNER_LENGTH];

/* The bat, which each wave puts in another row of `enemies`. Null before the first. */
extern volatile struct enemy *volatile boss;

/* `pressed` has the buttons that went down in this frame. */
void waves_tick(uint8_t pressed);

/* As screen_prepare and screen_draw. */
void waves_prepare(void);
void waves_draw(void);

#endif
