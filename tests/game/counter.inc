; The NES and SNES programs' common part: count frames, and take a life for each press of B.
; The includer defines PAD_B, B's bit among the first eight that the pad shifts out.

START_LIVES = 3
JOYPAD = $4016

.exportzp frame, lives, buttons

.zeropage
frame:   .res 4
lives:   .res 1
buttons: .res 1

.code
start_game:
        lda #0
        sta frame
        sta frame+1
        sta frame+2
        sta frame+3
        sta buttons
        lda #START_LIVES
        sta lives
        rts

tick:
        ldx #0
@carry: inc frame,x
        bne @pad
        inx
        cpx #4
        bne @carry

@pad:   ldy buttons
        lda #1
        sta JOYPAD
        lda #0
        sta JOYPAD
        ldx #8
@bit:   lda JOYPAD
        lsr a
        rol buttons
        dex
        bne @bit

        tya
        eor #$FF
        and buttons
        and #PAD_B
        beq @done
        ldx lives
        cpx #2
        bcs @lose
        ldx #START_LIVES+1
@lose:  dex
        stx lives
@done:  rts
