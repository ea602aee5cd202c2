; The counter program on an NROM cartridge.

PAD_B = $40
PPU_CONTROL = $2000
PPU_STATUS = $2002

.include "counter.inc"

.segment "HEADER"
        .byte "NES", $1A, 2, 1

.code
reset:  sei
        ldx #$FF
        txs
        inx
        stx PPU_CONTROL
        jsr start_game
        ; The PPU ignores writes until it has warmed up.
        ldx #3
@warm:  bit PPU_STATUS
        bpl @warm
        dex
        bne @warm
        lda #$80
        sta PPU_CONTROL
@idle:  jmp @idle

nmi:    jsr tick
irq:    rti

.segment "VECTORS"
        .word nmi, reset, irq
