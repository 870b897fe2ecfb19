# Completion for ccsflow, in bash and zsh.

if [[ -n ${ZSH_VERSION-} ]]; then
  autoload -U +X bashcompinit && bashcompinit
fi

_ccsflow() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$word")
  done < <("${COMP_WORDS[0]}" completion --words "${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}" \
    "${COMP_WORDS[COMP_CWORD]-}" 2>/dev/null)
}

complete -o default -F _ccsflow ccsflow
