# shellcheck shell=bash
complete -r gitdiscuss

# Takes the words after the program's name, up to the one being typed.
__git_discuss_offer() {
    local COMP_WORDS=(gitdiscuss "$@") COMP_CWORD=$# word offers=()
    local typed=${COMP_WORDS[$#]}
    _gitdiscuss gitdiscuss "$typed" "${COMP_WORDS[$# - 1]}"
    # Flags come only after a hyphen. File names are left to the shell, which steps in with no offer.
    for word in "${COMPREPLY[@]}"; do
        [[ $typed != -* && $word == [-\[\<]* || -e $word && $# -gt 1 ]] || offers+=("$word")
    done
    COMPREPLY=("${offers[@]}")
}

__git_discuss_alone() {
    __git_discuss_offer "${COMP_WORDS[@]:1:COMP_CWORD}"
}
complete -F __git_discuss_alone -o bashdefault -o default git-discuss

# Git's completion calls this for `git discuss`.
# shellcheck disable=SC2154 # It also sets words and cword.
_git_discuss() {
    local start=${__git_cmd_idx:-1}
    __git_discuss_offer "${words[@]:start+1:cword-start}"
    # Git turns off the space after a word. Bash 3 cannot turn it on again.
    compopt +o nospace 2>/dev/null
}
