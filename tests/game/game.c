/*
 * The rules: collect coins, keep off the spikes. Only input changes the score or the lives, and
 * neither C800-DBFF nor the cartridge RAM is ever touched.
 */
#include "game.h"
#include "hardware.h"
#include "waves.h"

#define START_LIVES 3
#define START_X 40
#define START_Y 72
#define COIN_VALUE 10
#define COIN_PLACES 8

/* Cores end their frame around the vertical blank. A tick far from it is never split or shared. */
#define TICK_LINE 32

volatile uint32_t frame;
volatile uint16_t score;
volatile uint8_t lives, player_x, player_y, buttons, coin_x, coin_y;

static uint8_t coins_taken;

/* The starting row and column are clear, so one direction alone never costs a life. */
const struct point hazards[HAZARDS] = {{72, 40},  {80, 40},  {120, 96},
                                       {64, 104}, {16, 104}, {128, 48}};

static const struct point coin_places[COIN_PLACES] = {{72, 72}, {104, 32}, {136, 120}, {16, 40},
                                                      {88, 96}, {136, 32}, {24, 120},  {104, 56}};

static void wait_for(uint8_t irq)
{
    IRQ_ENABLE = irq;
    IRQ_PENDING = 0;
    __asm__("halt");
    __asm__("nop");
}

static uint8_t read_keys(uint8_t row)
{
    JOYPAD = row;
    /* The lines take a few cycles to settle. */
    for (uint8_t i = 0; i < 4; i++)
        (void)JOYPAD;
    return ~JOYPAD & 0x0F;
}

static uint8_t near(uint8_t a, uint8_t b)
{
    return (a > b ? a - b : b - a) < 7;
}

static void place_coin(void)
{
    coin_x = coin_places[coins_taken % COIN_PLACES].x;
    coin_y = coin_places[coins_taken % COIN_PLACES].y;
}

static void place_player(void)
{
    player_x = START_X;
    player_y = START_Y;
}

static void lose_life(void)
{
    lives = lives > 1 ? lives - 1 : START_LIVES;
}

static void move(void)
{
    if ((buttons & PAD_RIGHT) && player_x < 144)
        player_x++;
    if ((buttons & PAD_LEFT) && player_x > 8)
        player_x--;
    if ((buttons & PAD_DOWN) && player_y < 128)
        player_y++;
    if ((buttons & PAD_UP) && player_y > 24)
        player_y--;
}

static void collide(void)
{
    if (near(player_x, coin_x) && near(player_y, coin_y)) {
        score += COIN_VALUE;
        coins_taken++;
        place_coin();
    }
    for (uint8_t i = 0; i < HAZARDS; i++) {
        if (near(player_x, hazards[i].x) && near(player_y, hazards[i].y)) {
            lose_life();
            place_player();
        }
    }
}

static void tick(void)
{
    uint8_t before = buttons;
    uint8_t now = read_keys(0x20) << 4;

    now |= read_keys(0x10);
    buttons = now;
    frame++;
    if (now & ~before & PAD_B)
        lose_life();
    if (now & (PAD_RIGHT | PAD_LEFT | PAD_UP | PAD_DOWN)) {
        move();
        collide();
    }
    waves_tick(now & ~before);
}

int main(void)
{
    /* Interrupts only end a halt; none is ever dispatched. */
    __asm__("di");
    CART_RAM_GATE = 0x0A;
    frame = 0;
    score = 0;
    buttons = 0;
    coins_taken = 0;
    lives = START_LIVES;
    place_player();
    place_coin();
    screen_init();
    LCD_LINE_MATCH = TICK_LINE;
    LCD_STATUS = 0x40;

    for (;;) {
        wait_for(IRQ_LINE_MATCH);
        tick();
        screen_prepare();
        waves_prepare();
        wait_for(IRQ_VBLANK);
        screen_draw();
        waves_draw();
    }
}
