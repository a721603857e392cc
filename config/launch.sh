# shellcheck shell=bash disable=SC2154
# How Java is started, for a checkout's ./refinery and an archive's bin/refinery alike.
# They set home, cli_jar, libraries, broker_libraries and job_jar first.

# Java 17 decodes file names and arguments by the locale, and cannot open "Zoë.csv" under an ASCII one.
case "${LC_ALL:-${LC_CTYPE:-${LANG:-}}}" in
  *[Uu][Tt][Ff]*) ;;
  *) export LC_ALL=C.UTF-8 ;;
esac

# Refinery's own jar comes first, as its resources stand in for some of Hadoop's.
java=("${JAVA_HOME:+$JAVA_HOME/bin/}java" "@$home/config/jvm.options" "@$home/config/launcher.options"
  "-Drefinery.home=$home" "-Drefinery.broker.lib=$broker_libraries" "-Drefinery.job.jar=$job_jar"
  -cp "$cli_jar:$libraries/*")

if ! command -v "${java[0]}" >/dev/null; then
  echo "refinery: cannot find ${java[0]}. Install Java 17, or set JAVA_HOME to where it is." >&2
  exit 1
fi

asks_for_help() {
  [[ " $* " == *" --help "* || " $* " == *" -h "* ]]
}

# Whether the file $1 exists, and no jar is newer.
up_to_date() {
  [ -f "$1" ] && [ -z "$(find "$cli_jar" "$libraries" -name '*.jar' -newer "$1" -print -quit)" ]
}

# An archive of loaded classes, $1, takes seconds off every start. The broker's is $1.broker.
# Java ignores one that does not fit, so a rehearsal that fails leaves an empty one rather than being tried on every call.
prepare_classes() {
  local folder rehearsal
  folder=$(dirname "$1")
  if up_to_date "$1" || ! rehearsal=$(mkdir -p "$folder" 2>/dev/null && mktemp -d "$folder/rehearsal.XXXXXX" 2>/dev/null); then
    return
  fi
  local java=("${java[@]}" "-Drefinery.broker.sharing=-XX:ArchiveClassesAtExit=$rehearsal/broker.jsa")
  echo "Preparing for quicker starts. This is done once for each build." >&2
  cp "$home"/config/rehearsal/* "$rehearsal"
  "${java[@]}" -XX:TieredStopAtLevel=1 "-XX:ArchiveClassesAtExit=$rehearsal/classes.jsa" \
    dev.refinery.cli.Main run -p "$rehearsal" </dev/null >/dev/null 2>&1 || true
  [ -f "$rehearsal/classes.jsa" ] || touch "$rehearsal/classes.jsa"
  [ ! -f "$rehearsal/broker.jsa" ] || mv -f "$rehearsal/broker.jsa" "$1.broker"
  mv -f "$rehearsal/classes.jsa" "$1"
  rm -rf "$rehearsal"
}

# Runs the command $2..., with the class archive $1 if there is one.
launch() {
  # Naming a missing archive would turn off Java's own as well.
  [ ! -s "$1" ] || java+=("-XX:SharedArchiveFile=$1")
  [ ! -s "$1.broker" ] || java+=("-Drefinery.broker.sharing=-XX:SharedArchiveFile=$1.broker")
  if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
    java+=(-Drefinery.interactive=true)
  fi
  # shellcheck disable=SC2086 # REFINERY_JAVA_OPTS is a list of words.
  exec "${java[@]}" ${REFINERY_JAVA_OPTS:-} dev.refinery.cli.Main "${@:2}"
}
