; A Super NES cartridge with 8 KiB of save RAM, as a LoROM or, with HIROM defined, as a HiROM. It
; copies a byte of its ROM to its save RAM.

.p816
.exportzp ready
.export saved_coins, start_coins

.ifdef HIROM
MODE = $21
saved_coins := $306010
.else
MODE = $20
saved_coins := $700010
.endif

.zeropage
ready:  .res 1

.code
reset:  sei
        lda f:start_coins
        sta f:saved_coins
        lda #$42
        sta ready
@idle:  bra @idle

start_coins:
        .byte 77

.segment "HEADER"
        .byte "EMUFS SAVE           "
        .byte MODE, 2, 6, 3, 1, 0, 0    ; RAM and a battery, 64 KiB of ROM, 8 KiB of RAM, NTSC
        .word $FFFF, 0                  ; a checksum's complement, and the checksum

.segment "VECTORS"
        .word reset, reset, reset
