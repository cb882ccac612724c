package mine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/value"
)

type redisStore struct {
	settings
	network, address string
	connection       redis.Conn
	// hosts is nil until it is listed, which happens once.
	hosts map[string]bool
}

func newRedis(c *minion.Context) *redisStore {
	s := &redisStore{settings: settings{c.Opts, "cache.redis."}, network: "unix"}
	if s.address = s.text("unix_socket_path", ""); s.address == "" {
		s.network, s.address = "tcp", net.JoinHostPort(s.text("host", "localhost"), s.text("port", "6379"))
	}
	return s
}

func (s *redisStore) String() string { return "Redis at " + s.address }

func (s *redisStore) connect(c *minion.Context) (err error) {
	if s.connection != nil && s.connection.Err() == nil {
		return nil
	}
	if value.Truth(s.opts.Get(s.prefix + "cluster_mode")) {
		return errors.New("pinch does not implement cache.redis.cluster_mode")
	}
	database, err := strconv.Atoi(s.text("db", "0"))
	if err != nil {
		return errors.New("cache.redis.db must be a number")
	}
	var secure *tls.Config
	if value.Truth(s.opts.Get(s.prefix + "ssl")) {
		request := web.Request{CABundle: s.text("ssl_ca_certs", ""), Insecure: strings.EqualFold(s.text("ssl_cert_reqs", ""), "none")}
		if certificate := s.text("ssl_certfile", ""); certificate != "" {
			request.Certificate = []string{certificate, s.text("ssl_keyfile", certificate)}
		}
		if secure, err = web.TLSConfig(nil, request); err != nil {
			return err
		}
	}
	wait := timeout(c)
	connection, err := redis.DialContext(c.Host.Context, s.network, s.address,
		redis.DialConnectTimeout(wait), redis.DialTLSHandshakeTimeout(wait), redis.DialReadTimeout(wait), redis.DialWriteTimeout(wait),
		redis.DialUsername(s.text("username", "")), redis.DialPassword(s.text("password", "")), redis.DialDatabase(database),
		redis.DialUseTLS(secure != nil), redis.DialTLSConfig(secure))
	if err == nil {
		s.connection = connection
		c.Host.AtExit(func() error {
			_ = connection.Close() // Every write has had its answer.
			return nil
		})
	}
	return err
}

// exchange tries a second connection if the server has closed one that lay idle.
func (s *redisStore) exchange(c *minion.Context, talk func() (any, error)) (any, error) {
	reused := s.connection != nil && s.connection.Err() == nil
	if err := s.connect(c); err != nil {
		return nil, err
	}
	reply, err := talk()
	if failure, isNetwork := errors.AsType[net.Error](err); reused && s.connection.Err() != nil && (!isNetwork || !failure.Timeout()) {
		return s.exchange(c, talk)
	}
	return reply, err
}

func (s *redisStore) do(c *minion.Context, command string, args ...any) (any, error) {
	return s.exchange(c, func() (any, error) { return s.connection.Do(command, args...) })
}

func (s *redisStore) get(c *minion.Context, key string) ([]byte, error) {
	values, err := redis.ByteSlices(s.do(c, "MGET", key))
	if err != nil || len(values) != 1 {
		return nil, err
	}
	return values[0], nil
}

// listHosts scans, because a set of all hosts would be a key that each of them could empty.
func (s *redisStore) listHosts(c *minion.Context) error {
	const keysPerPage = 1_000_000
	hosts := map[string]bool{} // A scan may give a key twice.
	for cursor := "0"; s.hosts == nil; {
		page, err := redis.Values(s.do(c, "SCAN", cursor, "MATCH", hostFolder+"*", "COUNT", keysPerPage))
		var keys []string
		if err == nil {
			_, err = redis.Scan(page, &cursor, &keys)
		}
		if err != nil {
			return err
		}
		for _, key := range keys {
			hosts[strings.TrimPrefix(key, hostFolder)] = true
		}
		if cursor == "0" {
			s.hosts = hosts
		}
	}
	return nil
}

func (s *redisStore) all(c *minion.Context, folder string) (map[string][]byte, error) {
	found := map[string][]byte{}
	if err := s.listHosts(c); err != nil || len(s.hosts) == 0 {
		return found, err
	}
	var keys []string
	for host := range s.hosts {
		keys = append(keys, folder+host)
	}
	values, err := redis.ByteSlices(s.do(c, "MGET", redis.Args{}.AddFlat(keys)...))
	for i, data := range values[:min(len(values), len(keys))] {
		found[keys[i]] = data
	}
	return found, err
}

func (s *redisStore) apply(c *minion.Context, changes []change) error {
	_, err := s.exchange(c, func() (any, error) {
		// A failure to send shows again in Do, which also gives the first refusal of a queued command.
		_ = s.connection.Send("MULTI")
		for _, each := range changes {
			if each.data == nil {
				_ = s.connection.Send("DEL", each.key)
			} else {
				_ = s.connection.Send("SET", each.key, each.data)
			}
		}
		return s.connection.Do("EXEC")
	})
	return err
}

func (s *redisStore) policy(c *minion.Context, _ []string) string {
	host := escape(c.Config.ID())
	return fmt.Sprintf("ACL SETUSER %s reset on >PASSWORD %%R~%s* %%W~%s*/%s +select +scan +mget +set +del +multi +exec", host, layout, layout, host)
}
