# shellcheck shell=bash disable=SC2154
# How Java is started, for a checkout's ./refinery and an archive's bin/refinery alike.
# They set home, cli_jar, libraries, broker_libraries and job_jar first.

# Java 17 decodes file names and arguments by the locale, and cannot open "Zoë.csv" under an ASCII one.
case "${LC_ALL:-${LC_CTYPE:-${LANG:-}}}" in
  *[Uu][Tt][Ff]*) ;;
  *) export LC_ALL=C.UTF-8 ;;
esac

java=("${JAVA_HOME:+$JAVA_HOME/bin/}java" "@$home/config/jvm.options" "@$home/config/launcher.options"
  "-Drefinery.home=$home" "-Drefinery.broker.lib=$broker_libraries" "-Drefinery.job.jar=$job_jar")
# Refinery's own jar comes first, as its resources stand in for some of Hadoop's.
class_path="$cli_jar:$libraries/*"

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
  "${java[@]}" -cp "$class_path" -XX:TieredStopAtLevel=1 "-XX:ArchiveClassesAtExit=$rehearsal/classes.jsa" \
    dev.refinery.cli.Main run -p "$rehearsal" </dev/null >/dev/null 2>&1 || true
  [ -f "$rehearsal/classes.jsa" ] || touch "$rehearsal/classes.jsa"
  [ ! -f "$rehearsal/broker.jsa" ] || mv -f "$rehearsal/broker.jsa" "$1.broker"
  mv -f "$rehearsal/classes.jsa" "$1"
  rm -rf "$rehearsal"
}

# Sets project to the folder that these arguments name, in each form that the command accepts.
find_project() {
  project=.
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    case $1 in
      -p | --project) project=${2:-.} && shift ;;
      -p=* | --project=*) project=${1#*=} ;;
      -p*) project=${1#-p} ;;
    esac
    shift || break
  done
  [[ $project == /* ]] || project=./$project
}

# Appends the project's jars to class_path, as UserFunctions lists them. The class archive stays valid.
add_project_jars() {
  local LC_ALL=C project folder jar names=()
  find_project "$@"
  folder=$project/lib
  [ -f "$project/refinery.yaml" ] || return 0
  for jar in "$folder"/*.[jJ][aA][rR]; do
    [ ! -f "$jar" ] || names+=("${jar##*/}")
  done
  [ ${#names[@]} -gt 0 ] || return 0

  if [[ ${1:-} == run || ${1:-} == rebuild ]] && ! asks_for_help "$@"; then
    copy_jars "$folder" "$project/.refinery/lib" "${names[@]}"
    folder=$project/.refinery/lib/$$
    java+=("-Drefinery.project.lib=$folder")
  fi
  # Java would split the path at a colon, so such a folder goes by the name of a file descriptor.
  if [[ $folder == *:* ]]; then
    exec 9<"$folder"
    folder=/dev/fd/9
  fi
  for jar in "${names[@]}"; do
    if [[ $jar == *:* ]] || [ ! -f "$folder/$jar" ]; then
      echo "refinery: Java cannot load $project/lib/$jar, whose path has a colon. Rename it." >&2
      exit 2
    fi
    class_path+=":$folder/$jar"
  done
}

# Copies the jars $3... from the folder $1 into one under $2, and deletes the copies of runs that have ended.
# Java reads a class when it is first needed, so a jar must not be overwritten under a run.
copy_jars() {
  local copies name
  for copies in "$2"/[0-9]*; do
    if [ "${copies##*/}" = $$ ] || ! kill -0 "${copies##*/}" 2>/dev/null; then
      rm -rf "$copies"
    fi
  done
  for name in "${@:3}"; do
    if ! { mkdir -p "$2/$$" && cp "$1/$name" "$2/$$/"; }; then
      echo "refinery: cannot copy $1/$name. It must be readable, and the project's folder writable." >&2
      exit 1
    fi
  done
}

# Runs the command $2..., with the class archive $1 if there is one.
launch() {
  add_project_jars "${@:2}"
  # Naming a missing archive would turn off Java's own as well.
  [ ! -s "$1" ] || java+=("-XX:SharedArchiveFile=$1")
  [ ! -s "$1.broker" ] || java+=("-Drefinery.broker.sharing=-XX:SharedArchiveFile=$1.broker")
  if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
    java+=(-Drefinery.interactive=true)
  fi
  # shellcheck disable=SC2086 # REFINERY_JAVA_OPTS is a list of words.
  exec "${java[@]}" -cp "$class_path" ${REFINERY_JAVA_OPTS:-} dev.refinery.cli.Main "${@:2}"
}
