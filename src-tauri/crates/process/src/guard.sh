trap '' HUP INT TERM
while read -r line; do targets=$line; done
end() {
  kill -s STOP "$1"
  for child in $(cat /proc/"$1"/task/*/children); do end "$child"; done
  kill -s KILL "$1"
}
for target in $targets; do
  case $target in *=*) ;; *) kill -s STOP -- "-$target" ;; esac
done
for target in $targets; do
  case $target in *=*)
    for file in $(grep -lsxzF "$target" /proc/[0-9]*/environ); do
      file=${file#/proc/}
      end "${file%/*}"
    done
  esac
done
for target in $targets; do
  case $target in *=*) ;; *) kill -s KILL -- "-$target" ;; esac
done
