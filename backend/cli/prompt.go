package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"
)

// prompt puts the bridge's cards to the person at the terminal. One goroutine uses it.
type prompt struct {
	bridge *host.Bridge
	log    *heldWriter

	lines chan string // What the person types, from the first card on; closed at the end of input.
	ended bool

	card   *host.Card // On show, or nil.
	unread []string   // Pages of it that have not been shown yet.
}

// update follows the bridge's card.
func (p *prompt) update() {
	card := p.bridge.Card()
	switch {
	case p.card != nil && card != nil && card.ID == p.card.ID:
		if card.SecondsLeft != p.card.SecondsLeft && len(p.unread) == 0 && redrawable(card) {
			fmt.Print("\x1b7\x1b[A\r" + expiryLine(card) + "\x1b[K\x1b8") // The line above, and back.
		}
		p.card = card
		return
	case p.card != nil:
		fmt.Println()
		p.close("The request has expired or was withdrawn, or was answered on another computer.")
	}
	switch {
	case card == nil:
	case p.ended || !inForeground():
		if p.bridge.Decline(card.ID) {
			say("Refused a request of %s, since there is no terminal to ask you in.", card.Caller)
		}
	default:
		p.open(card)
	}
}

func (p *prompt) open(card *host.Card) {
	if p.lines == nil {
		p.lines = make(chan string)
		go readLines(p.lines)
	}
	p.log.hold() // Log lines could push the command off the screen, and an agent decides how many there are.
	p.card, p.unread = card, paginate(cardText(card))
	p.showPage()
}

func readLines(lines chan<- string) {
	defer close(lines)
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		lines <- input.Text()
	}
}

func (p *prompt) showPage() {
	discardTypedInput()
	fmt.Print(p.unread[0])
	if p.unread = p.unread[1:]; len(p.unread) > 0 {
		fmt.Print("\n-- There is more. Enter to read on, [r]eject: ")
		return
	}
	if p.card.Warning != "" {
		fmt.Println("Warning:", p.card.Warning)
	}
	if p.card.Offer.AutoApproval {
		fmt.Println("It runs with your full account access. A length of time also approves this caller's later commands.")
	}
	p.ask()
}

func (p *prompt) ask() {
	fmt.Print(expiryLine(p.card) + "\n" + choicesLine(p.card))
}

func expiryLine(card *host.Card) string {
	return fmt.Sprintf("Expires in %d seconds.", card.SecondsLeft)
}

// typed takes one line, or with more false the end of input.
func (p *prompt) typed(line string, more bool) {
	if !more {
		p.lines, p.ended = nil, true
		if p.card != nil {
			p.bridge.Decline(p.card.ID)
		}
		p.close("\nThe terminal's input has ended, so requests that need your answer are refused.")
		return
	}
	if p.card == nil {
		return
	}
	choice := host.Choice(strings.ToLower(strings.TrimSpace(line)))
	if len(p.unread) > 0 && choice != "r" {
		p.showPage()
		return
	}
	switch err := p.bridge.Answer(p.card.ID, choice); {
	case errors.Is(err, consent.ErrNotOffered), errors.Is(err, consent.ErrTooSoon):
		say("Not taken: %v.", err)
		if len(p.unread) == 0 {
			p.ask()
		}
	case err != nil:
		p.close(fmt.Sprintf("Not taken: %v.", err))
	case choice == "r":
		p.close("Rejected.")
	default:
		p.close("Approved.")
	}
}

func (p *prompt) close(verdict string) {
	fmt.Println(verdict)
	p.card, p.unread = nil, nil
	p.log.release()
}

func terminalSize() (width, height int) {
	width, height, _ = term.GetSize(int(os.Stdout.Fd())) // Zeros when it is not known.
	return width, height
}

// redrawable reports whether the cursor can be moved to the line above the choices.
func redrawable(card *host.Card) bool {
	width, _ := terminalSize()
	return width > len(choicesLine(card))+4 && os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb"
}

// promptRows is what the lines after the command take.
const promptRows = 6

// paginate cuts text into pages that each fit the terminal, if it has a known size.
func paginate(text string) []string {
	width, height := terminalSize()
	if width == 0 || height == 0 {
		return []string{text}
	}
	var pages []string
	start, row, column := 0, 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		at, _ := characters.Positions()
		if column += characters.Width(); characters.Str() == "\n" || column > width {
			row, column = row+1, characters.Width()
		}
		if row >= max(1, height-promptRows) && at < len(text)-1 {
			pages, start, row = append(pages, text[start:at]), at, 0
		}
	}
	return append(pages, text[start:])
}
