# Build the distribution first:
#   mvn -DskipTests package && docker build -t tokentail:0.3.0 .
# The tag names the Ubuntu release, since plain 17-jre moves to each new one.
FROM eclipse-temurin:17-jre-noble

ADD cli/target/tokentail-0.3.0.tar.gz /opt/
RUN ln -s /opt/tokentail-0.3.0/bin/tokentail /usr/local/bin/tokentail \
    && mkdir -p /opt/tokentail-0.3.0/plugins /var/lib/tokentail \
    && chown 10001:10001 /var/lib/tokentail \
    && (tokentail --prepare || true)

# This makes /var/lib/tokentail the data dir, to which only the embedded broker writes.
ENV XDG_STATE_HOME=/var/lib \
    TOKENTAIL_LISTEN=0.0.0.0:9477
USER 10001:10001
EXPOSE 9477
ENTRYPOINT ["tokentail"]
CMD ["--help"]
