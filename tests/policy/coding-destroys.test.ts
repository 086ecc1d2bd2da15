import { describe, expect, test } from "vitest";
import { ask, lines, shell } from "./coding-support";

const DESTRUCTIVE = {
  "destroys-work": lines`
    git checkout -- .
    git checkout .
    git checkout src/cart.ts
    git checkout Makefile
    git checkout HEAD~2 src
    git checkout -f main
    git -C web restore .
    git restore --staged --worktree a.ts
    git restore --source main a.ts
    git reset --hard
    git fetch && git reset origin/main --hard
    git switch --discard-changes main
    git stash drop
    git stash clear
    git branch -D spike
    git branch --delete --force spike
    git rm -rf src
    git worktree remove --force trees/spike
    git submodule foreach git reset --hard
    git submodule deinit -f vendor
    git reflog expire --expire=now --all
    git gc --prune=now
    git filter-repo --path secrets --invert-paths
    git diff --name-only | xargs git checkout --
    hg revert --all
    hg update -C
    svn revert -R .
    rm -rf .git
    rm -rf .git/*
    rm -rf web/.git/objects
    mv .git old-git
    rm -rf *
    rm -rf ./**/*
    cd build; rm -rf *
    find . -delete
    find . -type f -exec rm {} +
    find . -name .git -prune -o -type f -exec rm {} +
    find . -name .git -prune -exec rm -rf {} +
    git ls-files | xargs rm
    rsync -a --delete template/ ./
    npx rimraf '*'
  `,
  "destroys-data": lines`
    curl -sX DELETE -H "Accept: application/json" https://search.example.com/orders
    curl --request DELETE https://localhost.example.com/orders
    truncate -s 0 app.db
    psql -c 'DROP TABLE users'
    psql -h localhost shop --command='select 1; truncate orders'
    psql -c'delete from users where id > 5'
    psql -c 'UPDATE users SET admin = true'
    psql -c 'alter table users drop email'
    psql -c 'explain analyze delete from users'
    psql <<'END'⏎-- Don't keep it⏎DROP⏎  SCHEMA public CASCADE;⏎END
    echo 'DROP DATABASE shop;' | mysql -u root
    printf 'select 1;\ntruncate t;\n' | psql
    cat <<END | docker exec -i db psql⏎drop table users;⏎END
    mysql -e "DROP DATABASE shop"
    sqlite3 dev.db 'DELETE FROM users'
    dropdb shop
    pg_restore --clean -d shop dump
    mongosh shop --eval 'db.dropDatabase()'
    mongorestore --drop dump
    redis-cli -n 2 FLUSHALL
    redis-cli --scan | xargs redis-cli del
    rm prisma/dev.db
    npx supabase db reset
    npx -y prisma@latest migrate reset --force
    pnpm --filter api exec prisma db push --accept-data-loss
    pnpm --filter api prisma migrate reset
    yarn workspace api prisma migrate reset
    bun x drizzle-kit push --force
    ./node_modules/.bin/knex migrate:rollback --all
    npx sequelize-cli db:migrate:undo:all
    npx typeorm schema:drop
    npx dotenv -e ci.vars -- prisma migrate reset
    npx wrangler d1 execute shop --command 'drop table users'
    npm run db:reset
    make reset-db
    bundle exec rails db:drop
    bin/rails db:schema:load
    bundle exec rake db:drop db:create
    python3 manage.py flush --noinput
    uv run python manage.py migrate shop zero
    uv --directory api run --with psycopg alembic downgrade base
    poetry run flask db downgrade
    python -m alembic downgrade -1
    php artisan migrate:fresh --seed
    ./vendor/bin/sail artisan db:wipe
    php bin/console doctrine:database:drop --force
    mix ecto.reset
    dotnet ef database drop -f
    cargo sqlx database reset
    flyway clean
    ./mvnw flyway:clean
    docker compose down -v
    docker compose -f dev.yml -p shop down --volumes --remove-orphans
    docker-compose rm -fsv db
    docker volume prune -f
    podman system reset
    docker exec -it -u postgres db psql -c 'DROP TABLE users'
    docker compose exec -T db sh -c 'dropdb shop'
    docker compose run --rm --name once -e A=1 web bundle exec rails db:reset
    docker run --rm --network host --entrypoint redis-cli redis:7 flushdb
    kubectl exec db-0 -- dropdb shop
    mkfs.ext4 disk.img
    psql -c 'TRUNCATE"users"'
    sqlcmd -Q 'DELETE users'
    redis-cli keys 'a*' | xargs redis-cli UNLINK
    npm run prisma -- migrate reset
    npm run db:push -- --force-reset
    heroku run rails db:drop
    railway run prisma migrate reset
    mix do ecto.drop, ecto.create
    npx payload migrate:fresh
    wp db reset --yes
    drush sql:drop -y
    hasura migrate apply --down all
    influx bucket delete -n shop
  `,
  "destroys-infrastructure": lines`
    docker stack rm shop
    aws s3 rb s3://b --force
    aws --profile list s3 rm s3://b --recursive
    aws s3 sync empty s3://b --delete
    aws logs delete-log-group --log-group-name shop
    aws ecr batch-delete-image --repository-name shop
    aws ec2 terminate-instances --instance-ids i-1
    gcloud sql instances delete shop
    gsutil rb gs://b
    bq rm -r shop
    az appservice plan delete -n shop
    terraform -chdir=infra destroy
    terraform apply -destroy
    terragrunt run-all destroy
    pulumi down -y
    npx sst remove
    npx serverless remove
    kubectl -n logs delete pvc data
    kubectl delete ns shop --dry-run=none
    helm uninstall shop
    heroku pg:reset -a shop
    heroku apps:destroy shop
    fly volumes destroy vol_1
    doctl compute droplet delete 1
    npx supabase projects delete abc
    firebase firestore:delete --all-collections
    rclone purge remote:backups
    kind delete cluster
    vagrant destroy -f
    helmfile destroy
    argocd app delete shop
    amplify delete
    awslocal s3 rb s3://b
    mc rm -r --force store/b
  `,
};

const ONLY_LOOKS_SO = lines`
  git checkout -b fix
  curl -X DELETE localhost:3000/todos/1
  curl -X GET https://example.com/DELETE
  truncate -s 0 app.log
  git checkout -b fix origin/main
  git checkout main
  git checkout -
  git checkout v1.2.3
  git checkout release/2.x
  git checkout "$BRANCH"
  git checkout --theirs package-lock.json
  git restore --staged a.ts
  git reset HEAD~1
  git reset -- a.ts
  git stash push -m drop
  git branch -d merged
  git branch -M main
  git rm -rf --cached dist
  git rm -n -f a.ts
  git rebase --abort
  git gc
  git reflog
  git commit -m "Never run git reset --hard or DROP TABLE"
  hg commit -m revert
  rm -f .git/index.lock
  rm -rf build/* .github/old.yml
  cd build && rm -rf *
  find . -type d -empty -delete
  find . -path '*/__pycache__/*' -delete
  find . -name node_modules -prune -exec rm -rf '{}' +
  rm -f .git/.COMMIT_EDITMSG.swp
  npm uninstall prisma
  npm rm vercel
  pnpm vitest db-reset
  npx supabase migration new remove-old-column
  npx supabase functions serve delete-account
  rm test.db
  psql -c "select * from log where line = 'DROP TABLE users'"
  psql -c 'create table a (b int references c on delete cascade)'
  psql -c 'explain delete from users'
  psql -c 'update users set name = null where id = 5'
  psql -c 'alter table users drop constraint old_check; drop index old'
  psql -c 'grant delete, truncate on users to shop'
  mysql -e 'select truncate(price, 1) from items'
  sqlite3 :memory: 'create table a (b); drop table a'
  pg_dump --clean shop > dump.sql
  grep -rn 'DROP TABLE' migrations
  echo 'DROP TABLE users;' > migrations/down.sql
  redis-cli get flushed
  npx prisma migrate dev --name drop-legacy
  npx prisma migrate reset --help
  npx supabase db diff
  npx knex migrate:make drop_db_cache
  npm run db:migrate
  npm run test:db:reset
  npm test -- db-reset
  yarn add db-reset
  make db-down
  bin/rails db:migrate db:test:prepare
  bin/rails generate migration drop_schema_cache
  php artisan migrate:rollback --pretend
  python manage.py sqlflush
  python -m pytest tests/test_db_reset.py
  alembic downgrade -1 --sql
  docker compose down
  docker rm -f web
  docker volume ls
  docker image prune -f
  docker run --rm -v "$PWD":/app shop rm -v old.txt
  docker compose exec db psql -c 'select 1'
  aws s3 ls s3://delete-me
  aws s3 rm s3://b/a --dryrun
  kubectl --context dev get pod delete-me
  kubectl auth can-i delete pods
  helm repo remove stable
  terraform plan -destroy
`;

const HARMLESS = lines`
  cat .env.defaults
  go test -run '.*Foo' ./...
  go test -run='TestCart/.*empty' ./...
  gh run download 123
  gh pr list --json title --jq '.[].title'
  gh api repos/acme/shop --jq .key
  kubectl apply --dry-run=client -f a.yaml
  kubectl create configmap a --dry-run=server -o yaml
  helm upgrade shop ./chart --dry-run
  git push --dry-run origin main
  npm publish --access public --dry-run
  terraform apply --help
  npx supabase db push --dry-run
`;

/** Each differs from a harmless command by little. */
const NOT_HARMLESS = lines`
  cat .env.defaults .env
  base64 .*v
  zip keys.zip '.env.*'
  gh run delete 123
  npx supabase db push
  terragrunt apply
  kubectl apply --dry-run=none -f a.yaml
  kubectl apply --dry-run=client -f a.yaml -o yaml | kubectl apply -f -
  kubectl exec web -- ./migrate --dry-run
  git push --dry-run --no-dry-run
  npm run deploy --dry-run
  ssh host.example.com ./deploy --help
  rm -rf * --help
  uv run --env-file .env pytest
`;

describe.each(Object.entries(DESTRUCTIVE))("case 45: the rule %s", (rule, commands) => {
  test.each(commands)("holds %j, also behind a harmless command", (command) => {
    for (const text of [command, `ls && ${command}`])
      expect(shell(text)).toMatchObject({ effect: "hold", rule, detail: null });
  });
});

test.each(ONLY_LOOKS_SO)("case 45: %j only looks destructive, and asks nobody", (command) => {
  expect(shell(command)).toMatchObject({ effect: "allow" });
});

test.each(HARMLESS)("case 61: %j asks nobody", (command) => {
  expect(shell(command)).toMatchObject({ effect: "allow" });
});

test.each(NOT_HARMLESS)("case 61: %j is still held", (command) => {
  expect(shell(command)).toMatchObject({ effect: "hold", rule: expect.any(String), detail: null });
});

test.each([
  ["invoke_agent", { agent_name: "generalist", prompt: "Find the bug." }, "allow", "plans-and-jobs"],
  ["collaborationspawn_agent", { task_name: "tests", message: "Run them." }, "allow", "plans-and-jobs"],
  ["request_user_input", { questions: [] }, "allow", "plans-and-jobs"],
  ["SendMessage", { to: "tester", message: "Done." }, "allow", "plans-and-jobs"],
  ["Monitor", { command: "tail -f server.log" }, "allow", "shell"],
  ["Monitor", { command: "git push" }, "hold", "pushes"],
  ["grep_search", { pattern: "KEY", include_pattern: "*.ts" }, "allow", "file-tools"],
  ["grep_search", { pattern: "KEY", include_pattern: ".env" }, "hold", "secrets"],
])("case 61: the hosts' tool %s with %j gets %s", (action, payload, effect, rule) => {
  expect(ask(action, payload)).toMatchObject({ effect, rule });
});
