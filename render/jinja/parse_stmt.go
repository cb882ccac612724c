package jinja

// statement reads a tag up to the closing delimiter of its last part. It
// returns nil for a tag that it does not know.
func (p *parser) statement(tag token) statement {
	switch tag.text {
	case "if":
		return p.ifTag(tag)
	case "for":
		return p.forTag(tag)
	case "set":
		return p.setTag(tag)
	case "do":
		return &doStmt{p.tuple(p.expression)}
	case "with":
		return p.withTag(tag)
	case "filter":
		return &printStmt{tag.offset, p.capture(tag, "endfilter", true)}
	case "macro":
		return p.macroTag(tag)
	case "call":
		return p.callTag(tag)
	case "import":
		return p.importTag(nil)
	case "from":
		return p.fromTag()
	case "include":
		return p.includeTag()
	case "block":
		return p.blockTag(tag)
	case "extends":
		return p.extendsTag(tag)
	case "autoescape":
		return p.autoescapeTag(tag)
	case "print":
		return p.printTag()
	case "break", "continue":
		if p.scope.function.loops == 0 {
			p.fail(tag, "'%s' is outside a loop", tag.text)
		}
		return jump(tag.text)
	}
	if extra, ok := p.library.Tags[tag.text]; ok {
		return extra.parse(p, tag)
	}
	return nil
}

func (p *parser) ifTag(tag token) statement {
	s, firstUnknown := &ifStmt{}, len(p.unknown)
	p.scope.branches++
	end := tag
	for end.text == "if" || end.text == "elif" {
		b := branch{test: p.tuple(p.or)}
		b.body, end = p.blockBody(tag, "elif", "else", "endif")
		s.branches = append(s.branches, b)
	}
	if end.text == "else" {
		s.otherwise, _ = p.blockBody(tag, "endif")
	}
	p.scope.branches--
	p.unknown = p.unknown[:firstUnknown]
	return s
}

func (p *parser) forTag(tag token) statement {
	s := &forStmt{offset: tag.offset, target: p.target(false), loopSlot: -1}
	p.expect("in")
	s.itemsOffset = p.peek().offset
	s.items = p.tuple(p.or)
	// The word that makes the loop a function comes last, but the test needs its scope.
	outer := p.scope
	if p.tagEndsWith("recursive") {
		s.function = p.openFunction().function
	}
	if p.accept("if") {
		p.openScope()
		s.testTarget = p.declare(s.target.clone())
		s.test = p.expression()
		p.closeScope()
	}
	if s.function != nil {
		p.expect("recursive")
	}
	s.scope = p.openScope()
	p.declare(s.target)
	if s.scope.find("loop") != nil {
		p.fail(tag, "'loop' cannot be the variable of a loop")
	}
	firstName, scopedBlocks := len(p.names), p.scopedBlocks
	s.scope.function.loops++
	var end token
	s.body, end = p.blockBody(tag, "else", "endfor")
	s.scope.function.loops--
	if s.function != nil || p.scopedBlocks > scopedBlocks || p.readSince(firstName, "loop") {
		s.loopSlot = s.scope.store("loop")
	}
	p.closeScope()
	if end.text == "else" {
		s.otherwise = p.scoped(tag, "endfor")
	}
	p.scope = outer
	return s
}

func (p *parser) tagEndsWith(word string) bool {
	last := p.at
	for p.tokens[last].kind >= tokenName {
		last++
	}
	if p.tokens[last-1].is(":") {
		last--
	}
	before := p.tokens[last-2]
	afterOperand := before.kind != tokenOperator && !before.is("if") && !before.is("and") && !before.is("or") && !before.is("not") ||
		before.is(")") || before.is("]") || before.is("}")
	return last > p.at && p.tokens[last-1].is(word) && afterOperand
}

// scoped reads a body whose assignments end with it.
func (p *parser) scoped(tag token, end string) *scopeStmt {
	s := &scopeStmt{scope: p.openScope()}
	s.body, _ = p.blockBody(tag, end)
	p.closeScope()
	return s
}

// target reads the left side of an assignment. It gets slots only from declare,
// since the right side is read first.
func (p *parser) target(allowAttribute bool) *target {
	offset := p.peek().offset
	first := p.targetItem(allowAttribute)
	if !p.peek().is(",") {
		return first
	}
	t := &target{offset: offset, parts: []*target{first}}
	for p.accept(",") && !p.endsTuple() && !p.peek().is("in") {
		t.parts = append(t.parts, p.targetItem(allowAttribute))
	}
	return t
}

func (p *parser) targetItem(allowAttribute bool) *target {
	if p.accept("(") {
		p.nest()
		t := p.target(false)
		p.nesting--
		p.expect(")")
		return t
	}
	name := p.assignableName()
	if allowAttribute && p.accept(".") {
		return &target{offset: name.offset, owner: p.variable(name), name: p.name().text}
	}
	return &target{offset: name.offset, name: name.text}
}

func (p *parser) assignableName() token {
	name := p.name()
	if keywordConstant(name.text) != nil {
		p.fail(name, "cannot assign to '%s'", name.text)
	}
	return name
}

func (p *parser) declare(t *target) *target {
	for _, part := range t.parts {
		p.declare(part)
	}
	if t.parts == nil && t.owner == nil {
		t.slot, t.topLevel = p.scope.store(t.name), p.scope == p.top
	}
	return t
}

func (p *parser) declareName(name token) *target {
	return p.declare(&target{offset: name.offset, name: name.text})
}

func (p *parser) setTag(tag token) statement {
	s := &setStmt{target: p.target(true)}
	if p.peek().is("[") {
		panic(syntaxError{p.errorAt(p.peek(), "'set' cannot assign to an item").WithHint("write {% do name.update({key: value}) %}")})
	}
	if p.accept("=") {
		s.value = p.tuple(p.expression)
	} else {
		s.value = p.capture(tag, "endset", p.accept("|"))
	}
	if s.target.name == "loop" && s.target.owner == nil && p.scope.function.loops > 0 {
		p.fail(tag, "cannot assign to 'loop' inside a loop")
	}
	p.declare(s.target)
	return s
}

// capture reads optional filters and a body, as an expression for the filtered text.
func (p *parser) capture(tag token, end string, filtered bool) expr {
	c := &captureExpr{}
	var e expr = c
	for ; filtered; filtered = p.accept("|") {
		e = p.filter(e)
	}
	c.body = p.scoped(tag, end)
	return e
}

func (p *parser) withTag(tag token) statement {
	var assignments []statement
	var targets []*target
	for p.peek().kind != tokenBlockEnd {
		if targets != nil {
			p.expect(",")
		}
		t := p.target(false)
		p.expect("=")
		targets, assignments = append(targets, t), append(assignments, &setStmt{t, p.expression()})
	}
	s := &scopeStmt{scope: p.openScope()}
	for _, t := range targets {
		p.declare(t)
	}
	body, _ := p.blockBody(tag, "endwith")
	s.body = append(assignments, body...)
	p.closeScope()
	return s
}

func (p *parser) autoescapeTag(tag token) statement {
	return &autoescapeStmt{p.expression(), p.scoped(tag, "endautoescape")}
}

func (p *parser) printTag() statement {
	s := &scopeStmt{scope: &scope{}}
	for p.peek().kind != tokenBlockEnd {
		if s.body != nil {
			p.expect(",")
		}
		s.body = append(s.body, &printStmt{p.peek().offset, p.expression()})
	}
	return s
}
