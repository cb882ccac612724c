#include "go_asm.h"
#include "textflag.h"

// This is portableSymbols in half the instructions, which it takes to outrun liblzma.
// Read that first: the names are the same. A tree is 1<<9 bytes.

#define SPAN  AX
#define CODE  BX
#define NEXT  SI
#define Z     DI
#define AT    R8
#define STATE R9
#define TREE  R10
#define NODE  R11
#define P     R12
#define OUT   R15
// CX and DX last for one macro. STEP and GUIDED also use R13 and R14.

#define MODEL(field) (lzma_model+field)(Z)
#define DISTANCE(n)  (lzma_distances+4*n)(Z)

#define FILL \
	CMPL    SPAN, $(1<<24);            \
	JCC     6(PC);                     \
	MOVWLZX NEXT, CX;                  \
	SHLL    $8, CODE;                  \
	MOVB    lzma_input(Z)(CX*1), CODE; \
	SHLL    $8, SPAN;                  \
	INCL    NEXT

// BOUND leaves the bound in SPAN, and the rest of the span in DX.
#define BOUND \
	FILL;            \
	MOVL  SPAN, DX;  \
	SHRL  $11, SPAN; \
	IMULL P, SPAN;   \
	SUBL  SPAN, DX

#define STORE_ADAPTED(own) \
	SHRL $5, CX; \
	SUBL CX, P;  \
	MOVW P, own

// CHOICE goes on after a 0, and jumps after a 1, to where CHOSE_ONE must follow.
#define CHOICE(own, ifOne) \
	MOVWLZX own, P;       \
	BOUND;                \
	CMPL    CODE, SPAN;   \
	JCC     ifOne;        \
	LEAL    -2017(P), CX; \
	STORE_ADAPTED(own)

#define CHOSE_ONE(own) \
	SUBL SPAN, CODE; \
	MOVL DX, SPAN;   \
	MOVL P, CX;      \
	STORE_ADAPTED(own)

// SPLIT sets the carry flag for a 0.
#define SPLIT \
	BOUND;            \
	MOVL    CODE, CX; \
	SUBL    SPAN, CX; \
	CMOVLCC DX, SPAN; \
	CMOVLCC CX, CODE

#define DESCEND(index) \
	LEAL    -2017(P), CX;         \
	CMOVLCC P, CX;                \
	LEAL    (NODE)(NODE*1), NODE; \
	SBBL    $-1, NODE;            \
	STORE_ADAPTED((TREE)(index*2))

// A number is ROOT, a STEP for each bit but the last, and LAST.
#define ROOT \
	MOVL    $1, NODE; \
	MOVWLZX 2(TREE), P

#define STEP \
	MOVWLZX (TREE)(NODE*4), R13;  \
	MOVWLZX 2(TREE)(NODE*4), R14; \
	SPLIT;                        \
	CMOVLCC R14, R13;             \
	MOVL    NODE, DX;             \
	DESCEND(DX);                  \
	MOVL    R13, P

#define LAST \
	SPLIT;         \
	MOVL NODE, DX; \
	DESCEND(DX)

// GUIDED jumps into the plain tree once a bit is unlike that of R14.
#define GUIDED(ifUnlike) \
	ADDL    R14, R14;              \
	MOVL    R14, R13;              \
	ANDL    $256, R13;             \
	LEAL    256(R13)(NODE*1), R13; \
	MOVWLZX (TREE)(R13*2), P;      \
	SPLIT;                         \
	DESCEND(R13);                  \
	MOVWLZX (TREE)(NODE*2), P;     \
	MOVL    R14, CX;               \
	SHRL    $8, CX;                \
	XORL    NODE, CX;              \
	TESTL   $1, CX;                \
	JNE     ifUnlike

#define POSITION(to) \
	MOVL AT, to;                   \
	ANDL lzma_positionMask(Z), to; \
	ANDL $15, to

// BY_STATE points TREE at the entry for the state and the position.
#define BY_STATE(field) \
	POSITION(CX);                     \
	MOVL STATE, DX;                   \
	SHLL $4, DX;                      \
	ADDL DX, CX;                      \
	LEAQ MODEL(field)(CX*2), TREE

#define NEXT_STATE(ifLiteral, ifMatch) \
	MOVL    $ifLiteral, CX;           \
	CMPL    STATE, $const_afterMatch; \
	MOVL    $ifMatch, STATE;          \
	CMOVLCS CX, STATE

// func symbols(z *lzma, c *coder, at int) bool
TEXT ·symbols(SB), NOSPLIT, $16-25
	MOVQ z+0(FP), Z
	MOVQ c+8(FP), CX
	MOVQ at+16(FP), AT
	MOVL coder_span(CX), SPAN
	MOVL coder_code(CX), CODE
	MOVL coder_next(CX), NEXT
	MOVL lzma_state(Z), STATE
	MOVQ lzma_window(Z), OUT

symbol:
	CMPQ AT, (lzma_window+8)(Z)
	JCC  done
	BY_STATE(model_isMatch)
	CHOICE((TREE), match)

	XORL    DX, DX
	TESTQ   AT, AT
	JEQ     2(PC)
	MOVBLZX -1(OUT)(AT*1), DX
	MOVL    AT, TREE
	ANDL    lzma_literalMask(Z), TREE
	SHLL    $8, TREE
	ORL     DX, TREE
	MOVL    lzma_contextBits(Z), CX
	SHLL    CX, TREE
	ANDL    $(15<<8), TREE
	LEAQ    MODEL(model_literals)(TREE*8), TREE
	ROOT
	CMPL    STATE, $const_afterMatch
	JCC     guided
	STEP
left7:
	STEP
left6:
	STEP
left5:
	STEP
left4:
	STEP
left3:
	STEP
left2:
	STEP
left1:
	LAST
left0:
	MOVB NODE, (OUT)(AT*1)
	INCQ AT
	LEAL (STATE*4), CX
	MOVQ $0x546543210000, STATE // The state after a literal, in four bits for each.
	SHRQ CX, STATE
	ANDL $15, STATE
	JMP  symbol

guided:
	MOVL    DISTANCE(0), CX
	MOVQ    AT, DX
	SUBQ    CX, DX
	JLS     corrupt
	MOVBLZX -1(OUT)(DX*1), R14
	GUIDED(left7)
	GUIDED(left6)
	GUIDED(left5)
	GUIDED(left4)
	GUIDED(left3)
	GUIDED(left2)
	GUIDED(left1)
	GUIDED(left0)
	JMP     left0

match:
	CHOSE_ONE((TREE))
	LEAQ MODEL(model_repeats)(STATE*8), TREE
	CHOICE((TREE), repeat)
	MOVL DISTANCE(0), CX
	MOVL DISTANCE(1), DX
	MOVL DISTANCE(2), R13
	MOVL CX, DISTANCE(1)
	MOVL DX, DISTANCE(2)
	MOVL R13, DISTANCE(3)
	NEXT_STATE(7, 10)
	LEAQ MODEL(model_matchLengths), TREE
	JMP  length

repeat:
	CHOSE_ONE((TREE))
	CHOICE(2(TREE), older)
	BY_STATE(model_isLongRepeat)
	CHOICE((TREE), long)
	NEXT_STATE(9, 11)
	MOVL $1, NODE
	JMP  copy

long:
	CHOSE_ONE((TREE))
	JMP repeatLength

older:
	CHOSE_ONE(2(TREE))
	MOVL DISTANCE(0), R13
	MOVL DISTANCE(1), R14
	MOVL R13, DISTANCE(1)
	CHOICE(4(TREE), third)
	MOVL R14, DISTANCE(0)
	JMP  repeatLength

third:
	CHOSE_ONE(4(TREE))
	MOVL DISTANCE(2), R13
	MOVL R14, DISTANCE(2)
	CHOICE(6(TREE), fourth)
	MOVL R13, DISTANCE(0)
	JMP  repeatLength

fourth:
	CHOSE_ONE(6(TREE))
	MOVL DISTANCE(3), R14
	MOVL R13, DISTANCE(3)
	MOVL R14, DISTANCE(0)

repeatLength:
	NEXT_STATE(8, 11)
	LEAQ MODEL(model_repeatLengths), TREE

length:
	POSITION(R14)
	SHLL $9, R14
	CHOICE(lengths_choices(TREE), longer)
	LEAQ lengths_short(TREE)(R14*1), TREE
	MOVL $(2-8), least-8(SP)
	ROOT
	JMP  threeBits

longer:
	CHOSE_ONE(lengths_choices(TREE))
	CHOICE((lengths_choices+2)(TREE), longest)
	LEAQ lengths_medium(TREE)(R14*1), TREE
	MOVL $(10-8), least-8(SP)
	ROOT
	JMP  threeBits

longest:
	CHOSE_ONE((lengths_choices+2)(TREE))
	LEAQ lengths_long(TREE), TREE
	MOVL $(18-256), least-8(SP)
	ROOT
	STEP; STEP; STEP; STEP; STEP

threeBits:
	STEP; STEP; LAST
	ADDL least-8(SP), NODE
	MOVL $(1<<7|1<<10), CX // The states after a match with a distance of its own.
	BTL  STATE, CX
	JCC  copy

	MOVL    NODE, length-4(SP)
	MOVL    $5, CX
	CMPL    NODE, CX
	CMOVLCS NODE, CX
	SHLL    $9, CX
	LEAQ    MODEL(model_slots-2*512)(CX*1), TREE
	ROOT
	STEP; STEP; STEP; STEP; STEP; LAST
	LEAL    -64(NODE), R13
	MOVL    R13, R14
	CMPL    R13, $4
	JCS     distanceKnown
	ANDL    $1, R14
	ORL     $2, R14
	CMPL    R13, $14
	JCC     far

	// R14 gathers the distance, and R13 is what the next bit is worth.
	MOVL R13, CX
	SHLL $9, CX
	LEAQ MODEL(model_lowBits)(CX*1), TREE
	MOVL R13, CX
	SHRL $1, CX
	DECL CX
	SHLL CX, R14
	MOVL $1, R13
	SHLL CX, R13
	MOVL R13, end-12(SP)
	MOVL $1, R13
	MOVL $1, NODE

lowBit:
	MOVWLZX (TREE)(NODE*2), P
	LAST
	LEAL    (R14)(R13*1), CX
	TESTL   $1, NODE
	CMOVLNE CX, R14
	ADDL    R13, R13
	CMPL    R13, end-12(SP)
	JCS     lowBit
	JMP     distanceKnown

far:
	SHRL $1, R13
	SUBL $5, R13

evenBit:
	FILL
	SHRL    $1, SPAN
	MOVL    CODE, CX
	SUBL    SPAN, CX
	CMOVLCC CX, CODE
	LEAL    (R14)(R14*1), R14
	SBBL    $-1, R14
	DECL    R13
	JNE     evenBit

	SHLL       $4, R14
	MOVL       R14, end-12(SP)
	MOVQ       AT, CX
	SUBQ       R14, CX
	PREFETCHT0 -8(OUT)(CX*1)
	LEAQ       MODEL(model_alignment), TREE
	ROOT
	STEP; STEP; STEP; LAST
	LEAL       (NODE*4), CX
	MOVQ       $0xf7b3d591e6a2c480, R14 // Each four bits, reversed.
	SHRQ       CX, R14
	ANDL       $15, R14
	ORL        end-12(SP), R14

distanceKnown:
	MOVL R14, DISTANCE(0)
	MOVL length-4(SP), NODE

copy:
	// NODE is the length, R14 how far back, R13 the end, and TREE the start of the match.
	MOVL DISTANCE(0), R14
	CMPQ R14, AT
	JCC  corrupt
	CMPQ R14, lzma_reach(Z)
	JCC  corrupt
	INCQ R14
	MOVQ OUT, TREE
	SUBQ R14, TREE
	LEAQ (AT)(NODE*1), R13
	MOVQ (lzma_window+8)(Z), DX
	SUBQ R13, DX
	JCS  corrupt
	CMPQ DX, $16
	JCS  bytes
	CMPQ R14, $16
	JCC  blocks
	CMPQ NODE, $16
	JLS  bytes

	// A short pattern is written out until a multiple of it fills a block.
	LEAQ 16(AT), DX

pattern:
	MOVBLZX (TREE)(AT*1), CX
	MOVB    CX, (OUT)(AT*1)
	INCQ    AT
	CMPQ    AT, DX
	JCS     pattern
	LEAQ    -16(OUT), DX

widen:
	SUBQ R14, TREE
	CMPQ TREE, DX
	JGT  widen

blocks:
	MOVOU (TREE)(AT*1), X0
	MOVOU X0, (OUT)(AT*1)
	ADDQ  $16, AT
	CMPQ  AT, R13
	JCS   blocks
	MOVQ  R13, AT
	JMP   symbol

bytes:
	MOVBLZX (TREE)(AT*1), CX
	MOVB    CX, (OUT)(AT*1)
	INCQ    AT
	CMPQ    AT, R13
	JCS     bytes
	JMP     symbol

done:
	MOVQ c+8(FP), CX
	MOVL SPAN, coder_span(CX)
	MOVL CODE, coder_code(CX)
	MOVL NEXT, coder_next(CX)
	MOVL STATE, lzma_state(Z)
	MOVB $1, ret+24(FP)
	RET

corrupt:
	MOVB $0, ret+24(FP)
	RET
