; The counter program on a LoROM cartridge. The CPU stays in its 6502 mode.

PAD_B = $80
IRQ_CONTROL = $4200
NMI_STATUS = $4210

.include "counter.inc"

.code
reset:  sei
        ldx #$FF
        txs
        jsr start_game
        lda #$80
        sta IRQ_CONTROL
@idle:  jmp @idle

nmi:    bit NMI_STATUS
        jsr tick
irq:    rti

.segment "HEADER"
        .byte "EMUFS COUNTER        "
        .byte $20, 0, 5, 0, 1, 0, 0     ; LoROM, ROM only, 32 KiB, no RAM, NTSC
        .word $FFFF, 0                  ; a checksum's complement, and the checksum

.segment "VECTORS"
        .word nmi, reset, irq
