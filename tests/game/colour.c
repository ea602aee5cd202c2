/* A Game Boy Color game that uses every bank. It marks bank N of work RAM with 0x10 + N and of
 * cartridge RAM with 0x20 + N, and then counts frames beside each mark in work RAM. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint8_t *)(address))
#define RAM_ENABLE REGISTER(0x0000)
#define RAM_BANK REGISTER(0x4000)
#define SAVE_MARK REGISTER(0xa000)
#define READY REGISTER(0xc800)
#define WORK_MARK REGISTER(0xd000)
#define WORK_COUNT REGISTER(0xd800)
#define LINE REGISTER(0xff44)
#define WORK_BANK REGISTER(0xff70)

#define FIRST_BLANK_LINE 144

static void play(void)
{
    RAM_ENABLE = 0x0a;
    /* Downwards, so that a smaller cartridge, whose banks repeat, ends up with its own marks. */
    for (int8_t bank = 15; bank >= 0; bank--) {
        RAM_BANK = bank;
        SAVE_MARK = 0x20 + bank;
    }
    for (uint8_t bank = 1; bank < 8; bank++) {
        WORK_BANK = bank;
        WORK_MARK = 0x10 + bank;
        WORK_COUNT = 0;
    }
    READY = 0x42;
    for (;;) {
        while (LINE != FIRST_BLANK_LINE) {
        }
        for (uint8_t bank = 7; bank > 0; bank--) {
            WORK_BANK = bank;
            WORK_COUNT++;
        }
        while (LINE == FIRST_BLANK_LINE) {
        }
    }
}

void main(void)
{
    /* The stack starts out in the bank that is switched. */
    __asm__("ld sp, #0xd000");
    play();
}
