package hdfs

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// authenticate gives options the container's delegation token, or the user's ticket.
func (s settings) authenticate(options *hdfs.ClientOptions) (err error) {
	if path := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); path != "" {
		options.Token, err = s.token(path)
		return err
	}
	realms, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return fmt.Errorf("the cluster asks for Kerberos: %w", err)
	}
	path := cmp.Or(strings.TrimPrefix(os.Getenv("KRB5CCNAME"), "FILE:"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	tickets, err := credentials.LoadCCache(path)
	if err != nil {
		return fmt.Errorf("the cluster asks for Kerberos; run kinit with KRB5CCNAME naming a file: %w", err)
	}
	options.KerberosClient, err = client.NewFromCCache(tickets, realms)
	return err
}

// token finds this cluster's token among those of a container. A token names
// its name service, or its NameNode by host name or by IP address.
func (s settings) token(path string) (*hdfs.Token, error) {
	file, err := hdfs.LoadCredentialsFile(path)
	if err != nil {
		return nil, err
	}
	services := map[string]bool{s.host: true, "ha-hdfs:" + s.host: true}
	for _, address := range s.options.Addresses {
		if resolved, err := net.ResolveTCPAddr("tcp", address); err == nil {
			services[resolved.String()] = true
		}
	}
	for _, token := range file.Tokens {
		if token.Kind == hdfs.HDFSDelegationTokenKind && services[token.Service] {
			return token, nil
		}
	}
	return nil, fmt.Errorf("the job has no delegation token for %s; add it to mapreduce.job.hdfs-servers", s.host)
}
