package host

import (
	"strings"
	"testing"

	"deskbridge/backend/visible"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPeersCardIsOnlyTextOfABoundedSize(t *testing.T) {
	card, err := readCard([]byte(`{"caller": "a\u001b[2J", "steps": [{"params": [{"value": [{"kind": "card primary", "text": "b\n"}]}]}]}`))
	require.NoError(t, err)
	assert.Equal(t, `a\x1b[2J`, card.Caller)
	assert.Equal(t, []visible.Span{{Kind: visible.Plain, Text: `b\n`}}, card.Steps[0].Params[0].Value)

	_, err = readCard([]byte(`{"steps": [{}], "caller": "` + strings.Repeat("a", maxCard) + `"}`))
	assert.Error(t, err)
}
