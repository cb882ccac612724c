module pinch

go 1.26.0

require (
	github.com/klauspost/compress v1.21.0
	github.com/pmezard/go-difflib v1.0.0
	github.com/ulikunitz/xz v0.5.18
	github.com/urfave/cli/v2 v2.27.7
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)

require (
	filippo.io/age v1.3.2
	github.com/BurntSushi/toml v1.6.0
	github.com/ProtonMail/go-crypto v1.5.2
	github.com/cyphar/filepath-securejoin v0.6.1
	github.com/dlclark/regexp2/v2 v2.15.0
	github.com/flosch/pongo2/v6 v6.0.0
	github.com/go-crypt/x v0.4.17
	github.com/go-git/go-billy/v5 v5.9.2
	github.com/go-git/go-git/v5 v5.19.4
	github.com/gomodule/redigo v1.9.3
	github.com/jmespath-community/go-jmespath v1.1.1
	github.com/moby/patternmatcher v0.6.1
	github.com/ncruces/go-sqlite3 v0.38.0
	github.com/ncruces/go-strftime v1.2.2
	github.com/robfig/cron/v3 v3.0.1
	github.com/youmark/pkcs8 v0.0.0-20240726163527-a2c0da244d78
	golang.org/x/crypto v0.62.0
	golang.org/x/net v0.65.0
	pgregory.net/rapid v1.3.0
	software.sslmate.com/src/go-pkcs12 v0.7.4
)

require (
	filippo.io/edwards25519 v1.2.0 // indirect
	filippo.io/hpke v0.4.0 // indirect
	github.com/cloudflare/circl v1.6.3 // indirect
	github.com/cpuguy83/go-md2man/v2 v2.0.7 // indirect
	github.com/go-git/gcfg v1.5.1-0.20230307220236-3a3c6141e376 // indirect
	github.com/jbenet/go-context v0.0.0-20150711004518-d14ea06fba99 // indirect
	github.com/ncruces/go-sqlite3-wasm/v6 v6.7.35401 // indirect
	github.com/ncruces/julianday v1.0.0 // indirect
	github.com/pjbgf/sha1cd v0.8.0 // indirect
	github.com/russross/blackfriday/v2 v2.1.0 // indirect
	github.com/xrash/smetrics v0.0.0-20240521201337-686a1a2994c1 // indirect
	gopkg.in/warnings.v0 v0.1.2 // indirect
)

require (
	github.com/rogpeppe/go-internal v1.16.0
	golang.org/x/tools v0.53.0 // indirect
)
