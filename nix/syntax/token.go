package syntax

// Token is a kind of word or sign.
type Token uint8

// The binary operators.
const (
	Implies Token = iota + 1
	Or
	And
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Update
	Add
	Subtract
	Multiply
	Divide
	Concat
)

const (
	tokenEnd Token = iota + Concat + 1
	tokenName
	tokenInt
	tokenFloat
	tokenURL
	tokenSearchPath
	// The scanner stops at the start of these three, and the parser reads on.
	tokenPath
	tokenQuote
	tokenIndentedQuote

	tokenIf
	tokenThen
	tokenElse
	tokenAssert
	tokenWith
	tokenLet
	tokenIn
	tokenRec
	tokenInherit
	tokenOrKeyword

	tokenOpenParen
	tokenCloseParen
	tokenOpenBracket
	tokenCloseBracket
	tokenOpenBrace
	tokenCloseBrace
	tokenDollarBrace
	tokenDot
	tokenEllipsis
	tokenComma
	tokenColon
	tokenSemicolon
	tokenAssign
	tokenAt
	tokenQuestion
	tokenNot
	tokenPipe
)

func keyword(word string) Token {
	switch word {
	case "if":
		return tokenIf
	case "then":
		return tokenThen
	case "else":
		return tokenElse
	case "assert":
		return tokenAssert
	case "with":
		return tokenWith
	case "let":
		return tokenLet
	case "in":
		return tokenIn
	case "rec":
		return tokenRec
	case "inherit":
		return tokenInherit
	case "or":
		return tokenOrKeyword
	}
	return tokenName
}

func twoCharacterSign(text string) Token {
	switch text {
	case "->":
		return Implies
	case "||":
		return Or
	case "&&":
		return And
	case "==":
		return Equal
	case "!=":
		return NotEqual
	case "<=":
		return LessOrEqual
	case ">=":
		return GreaterOrEqual
	case "//":
		return Update
	case "++":
		return Concat
	case "${":
		return tokenDollarBrace
	case "''":
		return tokenIndentedQuote
	case "|>", "<|":
		return tokenPipe
	}
	return 0
}

func oneCharacterSign(c byte) Token {
	signs := [...]Token{
		'<': Less, '>': Greater, '+': Add, '-': Subtract, '*': Multiply, '/': Divide,
		'(': tokenOpenParen, ')': tokenCloseParen, '[': tokenOpenBracket, ']': tokenCloseBracket,
		'{': tokenOpenBrace, '}': tokenCloseBrace, '.': tokenDot, ',': tokenComma, ':': tokenColon,
		';': tokenSemicolon, '=': tokenAssign, '@': tokenAt, '?': tokenQuestion, '!': tokenNot, '"': tokenQuote,
	}
	if int(c) < len(signs) {
		return signs[c]
	}
	return 0
}

// IsName reports whether text can be written as an attribute name with no quotes.
func IsName(text string) bool {
	s := scanner{text: text}
	return startsName(s.at(0)) && s.skip(0, continuesName) == len(text) && (keyword(text) == tokenName || text == "or")
}
