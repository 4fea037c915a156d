* A ROM in Motorola's dialect that greets, then echoes what is typed.
*
*   kiln-as --target mc6800 monitor.asm -o monitor.o
*   kiln-ld -nostdlib monitor.o -o monitor.s19
*   kiln-sim --board rom6800 monitor.s19

STATUS  EQU     $8004           The ACIA
DATA    EQU     $8005

        ORG     $E000
START   LDS     #$7FFF
        LDA A   #3              Reset the ACIA
        STA A   STATUS
        LDA A   #$15            8 data bits, 1 stop bit, clock / 16
        STA A   STATUS
        LDX     #BANNER
GREET   LDA A   0,X
        BEQ     ECHO
        BSR     SEND
        INX
        BRA     GREET

ECHO    LDA B   STATUS
        ASR B                   Has a byte come?
        BCC     ECHO
        LDA A   DATA
        BSR     SEND
        BRA     ECHO

SEND    LDA B   STATUS
        BIT B   #2              Is there room for one?
        BEQ     SEND
        STA A   DATA
        RTS

BANNER  FCC     /Ready/
        FCB     10,0

        ORG     $FFFE
        FDB     START
        END     START
