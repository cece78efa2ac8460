# Zsh's completion for git calls _git-discuss. The one that comes with git calls this, with all words,
# and with the place of the one being typed, from 0, in cword.
_git_discuss() {
    emulate -L zsh
    setopt $_comp_options
    local start=${words[(i)discuss]}
    (( start <= cword )) || start=2
    words=("${(@)words[start,-1]}")
    (( CURRENT = cword + 2 - start ))
    words[CURRENT]=${words[CURRENT]} # an empty last word is missing
    _git-discuss && _ret=0
}

# Offer `discuss` itself after `git`, beside the user's other commands.
() {
    local -aU known
    zstyle -a ':completion:*:*:git:*' user-commands known
    known+=('discuss:design reviews by people and models')
    zstyle ':completion:*:*:git:*' user-commands "${known[@]}"
}
