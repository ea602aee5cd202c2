/* The game's state, and the screen that shows it. Positions are screen pixels, top left. */
#ifndef GAME_GAME_H
#define GAME_GAME_H

#include <stdint.h>

#define HAZARDS 6

struct point {
    uint8_t x, y;
};

/* Volatile, because they are read and poked from outside. */
extern volatile uint32_t frame;
extern volatile uint16_t score;
extern volatile uint8_t lives, player_x, player_y, buttons, coin_x, coin_y;

extern const struct point hazards[HAZARDS];

void screen_init(void);

/* Does the slow part of drawing, at any time. */
void screen_prepare(void);

/* Touches video memory: call it as the vertical blank begins. */
void screen_draw(void);

#endif
