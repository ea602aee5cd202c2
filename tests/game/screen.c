/* Draws the field, the two sprites and the line with the score and the lives. */
#include "game.h"
#include "hardware.h"
#include "tiles.h"

#define COLUMNS 20
#define ROWS 18
#define MAP_WIDTH 32
#define TOP_WALL 2
#define SCORE_DIGITS 5
#define LIVES_DIGITS 3

static uint8_t score_tiles[SCORE_DIGITS];
static uint8_t lives_tiles[LIVES_DIGITS];

static void put(uint8_t column, uint8_t row, uint8_t tile)
{
    TILE_MAP[row * MAP_WIDTH + column] = tile;
}

static uint8_t scenery(uint8_t column, uint8_t row)
{
    if (row < TOP_WALL)
        return TILE_BLANK;
    if (row == TOP_WALL || row == ROWS - 1 || column == 0 || column == COLUMNS - 1)
        return TILE_WALL;
    return ((column * 5 + row * 3) & 15) == 0 ? TILE_GRASS : TILE_BLANK;
}

void screen_init(void)
{
    /* The LCD may only be turned off in the vertical blank. */
    while ((LCD_CONTROL & 0x80) && LCD_LINE < 144)
        continue;
    LCD_CONTROL = 0;

    for (uint16_t i = 0; i < (uint16_t)sizeof(tiles); i++)
        TILE_DATA[i] = tiles[i];
    for (uint8_t i = 0; i < 160; i++)
        SPRITE_TABLE[i] = 0;
    for (uint8_t row = 0; row < ROWS; row++)
        for (uint8_t column = 0; column < COLUMNS; column++)
            put(column, row, scenery(column, row));
    for (uint8_t i = 0; i < HAZARDS; i++)
        put(hazards[i].x / 8, hazards[i].y / 8, TILE_SPIKES);
    for (uint8_t i = 0; i <= TILE_E - TILE_S; i++)
        put(1 + i, 1, TILE_S + i);
    put(15, 1, TILE_HEART);

    BACKGROUND_PALETTE = 0xE4;
    SPRITE_PALETTE = 0xE4;
    LCD_CONTROL = 0x93;
}

/* By subtraction: dividing would take most of a frame. */
static void spell(uint8_t *digits, uint8_t count, uint16_t number)
{
    static const uint16_t weights[SCORE_DIGITS] = {1, 10, 100, 1000, 10000};
    while (count--) {
        uint16_t weight = weights[count];
        uint8_t tile = TILE_0;
        for (; number >= weight; number -= weight)
            tile++;
        *digits++ = tile;
    }
}

void screen_prepare(void)
{
    spell(score_tiles, SCORE_DIGITS, score);
    spell(lives_tiles, LIVES_DIGITS, lives);
    for (uint8_t i = 0; i < LIVES_DIGITS - 1 && lives_tiles[i] == TILE_0; i++)
        lives_tiles[i] = TILE_BLANK;
}

void screen_draw(void)
{
    SPRITE_TABLE[0] = player_y + 16;
    SPRITE_TABLE[1] = player_x + 8;
    SPRITE_TABLE[2] = (player_x ^ player_y) & 4 ? TILE_WALKING : TILE_PLAYER;
    SPRITE_TABLE[4] = coin_y + 16;
    SPRITE_TABLE[5] = coin_x + 8;
    SPRITE_TABLE[6] = ((uint8_t)frame & 0x38) == 0x38 ? TILE_COIN_EDGE : TILE_COIN;
    for (uint8_t i = 0; i < SCORE_DIGITS; i++)
        TILE_MAP[MAP_WIDTH + 7 + i] = score_tiles[i];
    for (uint8_t i = 0; i < LIVES_DIGITS; i++)
        TILE_MAP[MAP_WIDTH + 16 + i] = lives_tiles[i];
}
